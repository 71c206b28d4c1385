import { containerInstanceArnOf } from "@slipway/ecs-state";
import { clusterArnFrom, requireActiveCluster } from "../clusters/find-cluster.ts";
import { checkRange } from "../input-checks.ts";
import type { Operation } from "../operation.ts";
import { arnInCluster, missingFailures } from "../references.ts";
import { MOST_TASKS_PER_CALL } from "../tasks/request-rules.ts";
import { runTask } from "./run-task.ts";

/** A cluster has one instance, so this is RunTask once for each time that the instance is named. */
export const startTask: Operation<"StartTask"> = async ({ containerInstances, ...request }, context) => {
  checkRange("The number of containerInstances", containerInstances.length, 1, MOST_TASKS_PER_CALL);
  const clusterArn = clusterArnFrom(context.scope, request.cluster);
  const asked = containerInstances.map((reference) => arnInCluster(clusterArn, "container-instance", reference));
  const failures = missingFailures(asked, [containerInstanceArnOf(clusterArn)]);
  const count = asked.length - failures.length;
  if (count > 0) return { ...(await runTask({ ...request, count, launchType: "EC2" }, context)), failures };
  await context.store.transact((tx) => requireActiveCluster(tx, clusterArn));
  return { tasks: [], failures };
};
