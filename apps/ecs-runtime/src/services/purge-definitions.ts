import { scopeOfArn } from "@slipway/aws-protocol";
import {
  familyArnOf,
  revisionOrderPrefix,
  serviceIndexes,
  splitTaskDefinitionArn,
  taskDefinitionFamilies,
  taskDefinitionIndexes,
  taskDefinitions,
  taskIndexes,
  tasks,
} from "@slipway/ecs-state";
import { idsOf, type Store, type Transaction } from "@slipway/store";

const MOST_PER_PASS = 1_000;

/** Removes the task definitions that are DELETE_IN_PROGRESS and that no service or unfinished task uses. */
export async function purgeDefinitions(store: Store): Promise<void> {
  const unused = new Set<string>();
  // Services come first: only they can still launch a task from such a definition.
  for (const arn of idsOf(await store.scan(taskDefinitionIndexes.deleting, { limit: MOST_PER_PASS }))) {
    if ((await store.size(serviceIndexes.usingDefinition(arn))) === 0) unused.add(arn);
  }
  if (unused.size === 0) return;
  for await (const page of store.pages(tasks, taskIndexes.live)) {
    for (const { taskDefinitionArn } of page) unused.delete(taskDefinitionArn);
  }
  for (const arn of unused) await store.transact((tx) => purge(tx, arn));
}

async function purge(tx: Transaction, arn: string): Promise<void> {
  const scope = scopeOfArn(arn);
  const { family: name } = splitTaskDefinitionArn(arn);
  const [[revision], [family]] = await Promise.all([
    tx.getMany(taskDefinitions, [arn]),
    tx.getMany(taskDefinitionFamilies, [familyArnOf(scope, name)]),
  ]);
  if (!revision) return;
  tx.delete(taskDefinitions, revision);
  const left: string[] = [];
  // In the order in which a revision moves through them, so that none is missed.
  for (const status of ["ACTIVE", "INACTIVE", "DELETE_IN_PROGRESS"] as const) {
    const index = taskDefinitionIndexes.revisions(scope, status);
    left.push(...idsOf(await tx.scan(index, { prefix: revisionOrderPrefix(name), limit: 2 })));
  }
  if (family) tx.put(taskDefinitionFamilies, { ...family, isEmpty: left.every((other) => other === arn) });
}
