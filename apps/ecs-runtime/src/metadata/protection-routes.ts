import { actingAs, createClient, type Ecs, ecsService, isoTime, scopeOfArn } from "@slipway/aws-protocol";
import { taskArnOf, taskDefinitions } from "@slipway/ecs-state";
import type { AppContext, RouteCall, RouteTable } from "@slipway/service";
import { z } from "zod";
import { sessionFor } from "../tasks/task-roles.ts";
import { findContainer } from "./routes.ts";

const PATH = "/api/:id/task-protection/v1/state";
const change = z.strictObject({ ProtectionEnabled: z.boolean(), ExpiresInMinutes: z.number().int().optional() });

/** What the agent offers at `ECS_AGENT_URI`: a task's own scale-in protection. */
export const protectionRoutes: RouteTable<AppContext> = {
  async [`GET ${PATH}`](call: RouteCall, context: AppContext) {
    const { ecs, scope, own } = await ownTask(call, context);
    return toState(await ecs(scope, "GetTaskProtection", own));
  },
  async [`PUT ${PATH}`](call: RouteCall, context: AppContext) {
    const { ProtectionEnabled: protectionEnabled, ExpiresInMinutes: expiresInMinutes } = call.body(change);
    const { ecs, scope, own } = await ownTask(call, context);
    return toState(await ecs(scope, "UpdateTaskProtection", { ...own, protectionEnabled, expiresInMinutes }));
  },
};

/** As on AWS, the agent makes an ordinary call with the task's role. */
async function ownTask({ param }: RouteCall, { store, gateway }: AppContext) {
  const { task } = await findContainer(store, param("id"));
  const revision = await store.get(taskDefinitions, task.taskDefinitionArn);
  return {
    ecs: createClient(ecsService, actingAs(sessionFor(task, revision?.definition ?? {}, "taskRoleArn"), gateway)),
    scope: scopeOfArn(task.clusterArn),
    own: { cluster: task.clusterArn, tasks: [taskArnOf(task)] },
  };
}

function toState({ protectedTasks: [task] = [], failures: [failure] = [] }: Ecs.GetTaskProtectionResponse) {
  if (!task) return { failure: { Arn: failure?.arn, Detail: failure?.detail ?? null, Reason: failure?.reason } };
  const ExpirationDate = task.expirationDate ? isoTime(task.expirationDate * 1000) : null;
  return { protection: { ExpirationDate, ProtectionEnabled: task.protectionEnabled, TaskArn: task.taskArn } };
}
