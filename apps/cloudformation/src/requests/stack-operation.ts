import type { CloudFormation } from "@slipway/aws-protocol";
import { invalid } from "../errors.ts";
import type { Stack } from "../state/stack.ts";

export const NO_UPDATES = "No updates are to be performed.";

export interface StackCall {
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
): Stack["operation"] {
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
