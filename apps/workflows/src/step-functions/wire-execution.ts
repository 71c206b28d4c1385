import { type StepFunctions, toSeconds } from "@slipway/aws-protocol";
import type { Execution } from "./records/execution.ts";

const REDRIVABLE_FOR_MS = 14 * 86_400_000;
const INCLUDED = { included: true };

/** Why it cannot be redriven, if it cannot. */
export function whyNotRedrivable({ status, type, stoppedAtMs = 0 }: Execution, nowMs: number): string | undefined {
  if (status === "RUNNING" || status === "SUCCEEDED") return `Execution is ${status} and cannot be redriven`;
  if (type === "EXPRESS") return "Execution is of type EXPRESS and cannot be redriven";
  return nowMs - stoppedAtMs > REDRIVABLE_FOR_MS ? "Execution redrivable period exceeded" : undefined;
}

export function summaryOf(execution: Execution): StepFunctions.ExecutionListItem {
  const { arn, machineArn, parent, name, status, redriveCount } = execution;
  return {
    executionArn: arn,
    stateMachineArn: parent ? `${machineArn}/${parent.label}` : machineArn,
    name,
    status,
    startDate: execution.startedAtMs / 1000,
    stopDate: toSeconds(execution.stoppedAtMs),
    mapRunArn: parent?.mapRunArn,
    stateMachineVersionArn: execution.versionArn,
    stateMachineAliasArn: execution.aliasArn,
    redriveCount,
    redriveDate: toSeconds(execution.redrivenAtMs),
  };
}

export function descriptionOf(execution: Execution, nowMs: number): StepFunctions.DescribeExecutionOutput {
  const { input, output, failure, traceHeader, parent } = execution;
  const redriveStatusReason = whyNotRedrivable(execution, nowMs);
  return {
    ...summaryOf(execution),
    input,
    inputDetails: INCLUDED,
    output,
    outputDetails: output === undefined ? undefined : INCLUDED,
    error: failure?.error,
    cause: failure?.cause,
    traceHeader,
    redriveStatus: redriveStatusReason ? "NOT_REDRIVABLE" : parent ? "REDRIVABLE_BY_MAP_RUN" : "REDRIVABLE",
    redriveStatusReason,
  };
}
