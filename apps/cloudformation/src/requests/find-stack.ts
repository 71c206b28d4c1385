import { parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { invalid } from "../errors.ts";
import { type StackRecord, stackIndexes, stacks } from "../state/stack.ts";

export function isArnIn(scope: Scope, reference: string): boolean {
  const arn = parseArn(reference);
  return arn !== undefined && sameScope(arn, scope);
}

/** By name or id. Only its id finds a deleted stack. */
export async function findStack(reader: Reader, scope: Scope, reference: string): Promise<StackRecord | undefined> {
  if (isArnIn(scope, reference)) return reader.get(stacks, reference);
  const [hit] = await reader.scan(stackIndexes.named(scope, reference), { limit: 1 });
  const stack = hit && (await reader.get(stacks, hit.id));
  return stack?.status === "DELETE_COMPLETE" ? undefined : stack;
}

export async function requireStack(reader: Reader, scope: Scope, reference: string | undefined): Promise<StackRecord> {
  if (!reference) throw invalid("StackName must be given.");
  const stack = await findStack(reader, scope, reference);
  if (!stack) throw invalid(`Stack with id ${reference} does not exist`);
  return stack;
}
