import { AwsError, formatArn, type Permission, scopeOfArn } from "@slipway/aws-protocol";
import { type CheckContext, checkAccess, roleAt, trusts } from "@slipway/iam";
import { sessionFor, TASKS_PRINCIPAL } from "../../tasks/task-roles.ts";
import type { ContainerSource } from "../container-source.ts";
import { logStreamOf } from "../container-spec.ts";
import { InputError } from "./input-error.ts";

const ECR_IMAGE = /^(\d{12})\.dkr\.ecr\.([\w-]+)\.[^/]+\/([^:@]+)/;
const PULL_ACTIONS = ["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"];
const PULL =
  "unable to pull secrets or registry auth: execution resource retrieval failed: unable to retrieve ecr registry auth";
const LOGS = "failed to validate logger args";

/** The message is the task's reason. */
export class UntrustedRoleError extends Error {
  override name = "UntrustedRoleError";
}

/**
 * Checks that the task's roles trust ECS, and what ECS's agent needs of the execution role to pull the image and to send
 * its output. Secrets and environment files are checked by the services that are asked for them.
 */
export async function checkRoles(context: CheckContext, source: ContainerSource): Promise<void> {
  if (context.settings.iam === "off") return;
  const { task, taskDefinition } = source;
  const scope = scopeOfArn(task.clusterArn);
  const execution = sessionFor(task, taskDefinition, "executionRoleArn");
  for (const session of [execution, sessionFor(task, taskDefinition, "taskRoleArn")]) {
    const role = session && (await roleAt(context.store, session.roleArn));
    if (!role || trusts(role, TASKS_PRINCIPAL, scope)) continue;
    throw new UntrustedRoleError(
      `ECS was unable to assume the role '${session.roleArn}' that was provided for this task. Please verify that the ` +
        "role being passed has the proper trust relationship and permissions and that your IAM user has permissions to pass this role.",
    );
  }
  if (!execution) return;
  const check = (what: string, needs: Permission[]) =>
    checkAccess(context, scope, execution, needs).catch((error) => {
      throw error instanceof AwsError ? new InputError(what, `${error.code}: ${error.message}`) : error;
    });
  await Promise.all([check(PULL, pullNeeds(source)), check(LOGS, logNeeds(source))]);
}

function pullNeeds({ container }: ContainerSource): Permission[] {
  const [, account, region = "", repository] = ECR_IMAGE.exec(container.image) ?? [];
  if (!account) return [];
  const resource = formatArn("ecr", { account, region }, `repository/${repository}`);
  return [
    { action: "ecr:GetAuthorizationToken", resource: "*" },
    ...PULL_ACTIONS.map((action) => ({ action, resource })),
  ];
}

function logNeeds(source: ContainerSource): Permission[] {
  const stream = logStreamOf(source, "*");
  if (!stream || source.definition.logConfiguration?.logDriver !== "awslogs") return [];
  const scope = { ...scopeOfArn(source.task.clusterArn), region: stream.region };
  // A policy cannot know a task's id, so it must allow any.
  const name = stream.streamName.replace(source.task.id, "*");
  const resource = formatArn("logs", scope, `log-group:${stream.groupName}:log-stream:${name}`);
  return ["logs:CreateLogStream", "logs:PutLogEvents"].map((action) => ({ action, resource }));
}
