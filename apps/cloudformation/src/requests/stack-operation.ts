import type { CloudFormation } from "@slipway/aws-protocol";
import { type Draft, openDraft } from "../engine/draft.ts";
import { invalid } from "../errors.ts";
import type { CallContext } from "../operation.ts";
import type { StackRecord } from "../state/stack.ts";
import { requireStack } from "./find-stack.ts";

export const NO_UPDATES = "No updates are to be performed.";

interface StackCall {
  StackName?: string;
  ClientRequestToken?: string;
  DisableRollback?: boolean;
  RetainExceptOnCreate?: boolean;
}

export function newOperation(
  input: StackCall,
  callId: string | undefined,
  nowMs: number,
  onFailure?: CloudFormation.OnFailure,
): StackRecord["operation"] {
  if (onFailure && input.DisableRollback)
    throw invalid("You can specify either DisableRollback or OnFailure, but not both.");
  return {
    callId,
    clientToken: input.ClientRequestToken,
    beganAtMs: nowMs,
    onFailure: onFailure ?? (input.DisableRollback ? "DO_NOTHING" : "ROLLBACK"),
    deletesNewOnRollback: input.RetainExceptOnCreate,
  };
}

const UPDATABLE = ["CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "CREATE_FAILED", "UPDATE_FAILED"];

export function checkUpdatable({ id, status }: StackRecord): void {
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

/** Begins an operation on a stack that exists, once for each call. `begin` sees the stack's last status. */
export function operate(name: string, input: StackCall, context: CallContext, begin: (draft: Draft) => unknown) {
  const callId = callIdOf(name, context, input.ClientRequestToken);
  return context.store.transact(async (tx) => {
    const stack = await requireStack(tx, context.scope, input.StackName);
    if (isRetry(callId, stack.operation)) return { StackId: stack.id };
    const draft = await openDraft(tx, stack);
    draft.stack.operation = newOperation(input, callId, tx.nowMs);
    await begin(draft);
    return { StackId: (await draft.save()).id };
  });
}
