import { AwsError, type Scope } from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { invalid } from "../errors.ts";
import type { StackRecord } from "../state/stack.ts";
import { type ChangeSet, changeSets, recordIndexes } from "../state/stack-records.ts";
import { findStack, isArnIn } from "./find-stack.ts";

export async function findChangeSet(reader: Reader, stackId: string, name: string): Promise<ChangeSet | undefined> {
  const [hit] = await reader.scan(recordIndexes.changeSetNamed(stackId, name), { limit: 1 });
  return hit && reader.get(changeSets, hit.id);
}

/** By its id, or by its name and its stack's. */
export async function requireChangeSet(
  reader: Reader,
  scope: Scope,
  { ChangeSetName: reference, StackName }: { ChangeSetName: string; StackName?: string },
): Promise<{ changeSet: ChangeSet; stack: StackRecord }> {
  let changeSet: ChangeSet | undefined;
  if (isArnIn(scope, reference)) changeSet = await reader.get(changeSets, reference);
  else {
    if (!StackName) throw invalid("StackName must be specified if ChangeSetName is not specified as an ARN.");
    const named = await findStack(reader, scope, StackName);
    if (!named) throw invalid(`Stack [${StackName}] does not exist`);
    changeSet = await findChangeSet(reader, named.id, reference);
  }
  const stack = changeSet && (await findStack(reader, scope, changeSet.stackId));
  if (changeSet && stack && stack.status !== "DELETE_COMPLETE") return { changeSet, stack };
  throw new AwsError("ChangeSetNotFound", `ChangeSet [${reference}] does not exist`, { status: 404 });
}
