import type { Ecs } from "@slipway/aws-protocol";
import { taskDefinitions } from "@slipway/ecs-state";
import type { Operation } from "../operation.ts";
import { checkDescribeCount } from "../references.ts";
import { findRevision, parseDefinitionReference } from "../task-definitions/find-revision.ts";

const MOST_DELETED = 10;

/** Only marks them. Each is removed once no task or service uses it. */
export const deleteTaskDefinitions: Operation<"DeleteTaskDefinitions"> = (input, { store, scope }) => {
  checkDescribeCount("Task definitions", input.taskDefinitions, MOST_DELETED);
  return store.transact(async (tx) => {
    const marked: Ecs.TaskDefinition[] = [];
    const failures: Ecs.Failure[] = [];
    for (const arn of new Set(input.taskDefinitions)) {
      const { revision } = parseDefinitionReference(scope, arn);
      const found = revision ? await findRevision(tx, scope, arn) : undefined;
      if (!revision) {
        failures.push({
          arn,
          reason: "The specified task definition identifier is invalid. Specify a valid name or ARN and try again.",
        });
      } else if (!found) {
        failures.push({
          arn,
          reason:
            "The specified task definition does not exist. Specify a valid account, family, revision and try again.",
        });
      } else if (found.definition.status === "ACTIVE") {
        failures.push({
          arn,
          reason:
            "The specified task definition is still in ACTIVE status. Please deregister the target and try again.",
        });
      } else {
        const { deleteRequestedAt = tx.nowMs / 1000 } = found.definition;
        const definition = { ...found.definition, status: "DELETE_IN_PROGRESS", deleteRequestedAt } as const;
        marked.push(tx.put(taskDefinitions, { ...found, definition }).definition);
      }
    }
    return { taskDefinitions: marked, failures };
  });
};
