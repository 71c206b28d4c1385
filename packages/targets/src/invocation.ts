import { type AwsError, type Events, parseArn } from "@slipway/aws-protocol";

const FIRST_BACK_OFF_MS = 250;
const LONGEST_BACK_OFF_MS = 30_000;

const TARGET_KINDS = [
  { kind: "logs", resource: /^log-group:/ },
  { kind: "batch", resource: /^job-queue\// },
  { kind: "ecs", resource: /^cluster\// },
  { kind: "sqs", resource: /^/ },
  { kind: "states", resource: /^stateMachine:/ },
] as const;
export type TargetKind = (typeof TARGET_KINDS)[number]["kind"];

/** Nothing for a target that Slipway only stores. */
export function kindOfTarget({ Arn }: { Arn: string }): TargetKind | undefined {
  const arn = parseArn(Arn);
  return TARGET_KINDS.find(({ kind, resource }) => arn?.service === kind && resource.test(arn.resource))?.kind;
}

/** One call of a target. */
export interface Invocation {
  /** The same on each attempt. A target that starts work takes it as the idempotency token. */
  id: string;
  /** The rule or the schedule. */
  sourceArn: string;
  target: Omit<Events.Target, "Id">;
  input: string;
  /** Of a message to a queue. */
  attributes?: Record<string, string>;
}

interface Attempts {
  target: Pick<Events.Target, "RetryPolicy">;
  failures: number;
  createdAtMs: number;
}

/** As on AWS, a refusal is final, and an outage is waited out for a day unless the target says otherwise. */
export function retryTimeOf(
  { target, failures, createdAtMs }: Attempts,
  error: AwsError,
  nowMs: number,
): number | undefined {
  const { MaximumRetryAttempts = Number.POSITIVE_INFINITY, MaximumEventAgeInSeconds = 86_400 } =
    target.RetryPolicy ?? {};
  const mayPass = error.status >= 500 || error.status === 429;
  if (!mayPass || failures >= MaximumRetryAttempts || nowMs - createdAtMs > MaximumEventAgeInSeconds * 1000)
    return undefined;
  return nowMs + Math.min(FIRST_BACK_OFF_MS * 2 ** failures, LONGEST_BACK_OFF_MS);
}

/** Batch ends each message with one, which would make every warning look new. */
export const withoutRequestId = ({ message }: AwsError) => message.replace(/, RequestId: .*/, "");
