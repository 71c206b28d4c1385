import type { Ecs, Scope } from "@slipway/aws-protocol";
import { type Member, services, taskArnOf } from "@slipway/ecs-state";
import type { Transaction } from "@slipway/store";
import { clusterArnFrom } from "../clusters/find-cluster.ts";
import { checkRange } from "../input-checks.ts";
import type { Operation } from "../operation.ts";
import { arnsInCluster, checkDescribeCount, missingFailures } from "../references.ts";
import { findTasks } from "../tasks/find-tasks.ts";

const MOST_UPDATED = 10;
const DEFAULT_MINUTES = 120;
const MOST_MINUTES = 2_880;

/** Protection is kept in the service's record, so the controller cannot stop a task that has just been given it. */
async function protectionOf(
  tx: Transaction,
  scope: Scope,
  { cluster, tasks: references = [] }: Ecs.GetTaskProtectionRequest,
  change?: Pick<Member, "protectedUntilMs">,
): Promise<Ecs.GetTaskProtectionResponse> {
  const clusterArn = clusterArnFrom(scope, cluster);
  const arns = arnsInCluster(clusterArn, "task", references);
  const found = await findTasks(tx, clusterArn, arns);
  const failures = missingFailures(arns, found.map(taskArnOf));
  const protectedTasks: Ecs.ProtectedTask[] = [];
  for (const task of found) {
    const arn = taskArnOf(task);
    const service = task.serviceArn === undefined ? undefined : await tx.get(services, task.serviceArn);
    const member = service?.members.find(({ taskId }) => taskId === task.id);
    if (!service || !member || task.desiredStatus === "STOPPED") {
      failures.push({ arn, reason: task.serviceArn ? "TASK_STOPPING_OR_STOPPED" : "TASK_NOT_VALID" });
      continue;
    }
    const changed = { ...member, ...change };
    if (change)
      tx.put(services, { ...service, members: service.members.map((each) => (each === member ? changed : each)) });
    const { protectedUntilMs = 0 } = changed;
    const protectionEnabled = protectedUntilMs > tx.nowMs;
    protectedTasks.push({
      taskArn: arn,
      protectionEnabled,
      expirationDate: protectionEnabled ? protectedUntilMs / 1000 : undefined,
    });
  }
  return { protectedTasks, failures };
}

export const getTaskProtection: Operation<"GetTaskProtection"> = (input, { store, scope }) => {
  checkDescribeCount("Tasks", input.tasks ?? []);
  return store.transact((tx) => protectionOf(tx, scope, input));
};

export const updateTaskProtection: Operation<"UpdateTaskProtection"> = (input, { store, scope }) => {
  const { protectionEnabled, expiresInMinutes = DEFAULT_MINUTES } = input;
  checkDescribeCount("Tasks", input.tasks, MOST_UPDATED);
  checkRange("expiresInMinutes", expiresInMinutes, 1, MOST_MINUTES);
  return store.transact((tx) => {
    const protectedUntilMs = protectionEnabled ? tx.nowMs + expiresInMinutes * 60_000 : undefined;
    return protectionOf(tx, scope, input, { protectedUntilMs });
  });
};
