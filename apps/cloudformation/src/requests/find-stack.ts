import { AwsError, formatArn, parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import type { Reader, Transaction } from "@slipway/store";
import { Draft } from "../engine/draft.ts";
import { invalid } from "../errors.ts";
import type { CallContext } from "../operation.ts";
import { type Deployment, type Stack, stackIndexes, stacks } from "../state/stack.ts";

const NAME = /^[a-zA-Z][-a-zA-Z0-9]{0,127}$/;

export function isArnIn(scope: Scope, reference: string): boolean {
  const arn = parseArn(reference);
  return arn !== undefined && sameScope(arn, scope);
}

/** By name or id. Only its id finds a deleted stack. */
export async function findStack(reader: Reader, scope: Scope, reference: string): Promise<Stack | undefined> {
  if (isArnIn(scope, reference)) return reader.get(stacks, reference);
  const [hit] = await reader.scan(stackIndexes.named(scope, reference), { limit: 1 });
  const stack = hit && (await reader.get(stacks, hit.id));
  return stack?.status === "DELETE_COMPLETE" ? undefined : stack;
}

export async function requireStack(reader: Reader, scope: Scope, reference: string | undefined): Promise<Stack> {
  if (!reference) throw invalid("StackName must be given.");
  const stack = await findStack(reader, scope, reference);
  if (!stack) throw invalid(`Stack with id ${reference} does not exist`);
  return stack;
}

export function checkName(member: "stackName" | "changeSetName", name: string): void {
  if (NAME.test(name)) return;
  throw invalid(
    `1 validation error detected: Value '${name.slice(0, 200)}' at '${member}' failed to satisfy constraint: Member must satisfy regular expression pattern: [a-zA-Z][-a-zA-Z0-9]*, and have at most 128 characters`,
  );
}

export function newIdentity({ store, scope }: CallContext, name: string): Pick<Stack, "id" | "name"> {
  checkName("stackName", name);
  return { id: formatArn("cloudformation", scope, `stack/${name}/${store.newId()}`), name };
}

export const stackExists = (name: string) => new AwsError("AlreadyExistsException", `Stack [${name}] already exists`);

/** A stack with no resources yet, whose name must be free. */
export async function newStack(
  tx: Transaction,
  identity: Pick<Stack, "id" | "name">,
  deployment: Deployment,
): Promise<Draft> {
  const stack: Stack = {
    ...identity,
    status: "REVIEW_IN_PROGRESS",
    pass: 0,
    createdAtMs: tx.nowMs,
    isProtected: false,
    deployment,
    resources: [],
    outputs: [],
    operation: { beganAtMs: tx.nowMs, onFailure: "ROLLBACK" },
    eventAtMs: 0,
  };
  const draft = new Draft(tx, stack, { isNew: true });
  if ((await tx.guardedSize(stackIndexes.named(draft.scope, stack.name))) > 0) throw stackExists(stack.name);
  return draft;
}

const UPDATABLE = ["CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "CREATE_FAILED", "UPDATE_FAILED"];

export function checkUpdatable({ id, status }: Stack): void {
  if (!UPDATABLE.includes(status)) throw invalid(`Stack:${id} is in ${status} state and can not be updated.`);
}

/** Marks one call of one operation, so that its retry changes nothing. */
export function callIdOf(
  operation: string,
  { invocationId }: CallContext,
  clientToken: string | undefined,
): string | undefined {
  const mark = clientToken ?? invocationId;
  return mark && `${operation} ${mark}`;
}

export const isRetry = (callId: string | undefined, earlier: { callId?: string } | undefined) =>
  callId !== undefined && callId === earlier?.callId;
