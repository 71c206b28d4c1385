// A tick stores an invocation, which is tried until its target takes it or refuses it.
import { AwsError, actingAs, createClient, isoTime, lastArnSegment, parseArn, scopeOfArn } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import { schedulerService } from "@slipway/aws-protocol/scheduler";
import type { NextLook } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { defineCollection } from "@slipway/store";
import { kindOfTarget, retryTimeOf, send, withoutRequestId } from "@slipway/targets";
import { z } from "zod";
import { INVOCATION_QUEUE } from "./activity.ts";
import { arnOf, type Schedule } from "./schedule.ts";
import { apiCallOf, callApi } from "./universal-target.ts";

const invocationSchema = z.object({
  id: z.string(),
  sourceArn: z.string(),
  target: schedulerService.shape("Target"),
  scheduledAtMs: z.number(),
  createdAtMs: z.number(),
  failures: z.number(),
  dueAtMs: z.number(),
});
type Invocation = z.infer<typeof invocationSchema>;

export const invocations = defineCollection<Invocation>({
  name: "schedule-invocation",
  schema: invocationSchema,
  idOf: ({ id }) => id,
  wakes: ({ id }, before) => (before ? [] : [{ queue: INVOCATION_QUEUE, id }]),
});

export function newInvocation({ store }: AppContext, schedule: Schedule, scheduledAtMs: number): Invocation {
  const stamp = { id: store.newId(), createdAtMs: store.nowMs(), failures: 0, dueAtMs: 0 };
  return { ...stamp, sourceArn: arnOf(schedule), target: schedule.settings.Target, scheduledAtMs };
}

/**
 * With its context attributes filled in, or else the notification that AWS sends for a target with no input.
 * The attempt's number is always 1: a retry must be the same request, for the target to know it as one.
 */
function inputOf({ id, sourceArn, target, scheduledAtMs }: Invocation): string {
  const time = isoTime(scheduledAtMs).replace(/\.\d+Z$/, "Z");
  if (target.Input === undefined) {
    const kind = { version: "0", id, "detail-type": "Scheduled Event", source: "aws.scheduler" };
    const event = { ...kind, ...scopeOfArn(sourceArn), time, resources: [sourceArn], detail: "{}" };
    return apiCallOf(target.Arn) ? "{}" : JSON.stringify(event);
  }
  return target.Input.replaceAll("<aws.scheduler.schedule-arn>", sourceArn)
    .replaceAll("<aws.scheduler.scheduled-time>", time)
    .replaceAll("<aws.scheduler.execution-id>", id)
    .replaceAll("<aws.scheduler.attempt-number>", "1");
}

/** Calls the target once. Gives the jobs, tasks or execution that this started. */
export async function invoke(context: AppContext, invocation: Invocation): Promise<string[]> {
  const { id, sourceArn, target } = invocation;
  const { Arn, Input, EcsParameters, SqsParameters, EventBridgeParameters } = target;
  const [scope, input, apiCall] = [scopeOfArn(sourceArn), inputOf(invocation), apiCallOf(Arn)];
  const session = {
    roleArn: target.RoleArn,
    name: "scheduler",
    subject: sourceArn,
    assumedBy: "scheduler.amazonaws.com",
  };
  const gateway = actingAs(session, context.gateway);
  if (apiCall) return callApi({ ...context, gateway }, apiCall, { id, scope, input });
  if (EventBridgeParameters) {
    const Entries = [{ ...EventBridgeParameters, EventBusName: Arn, Detail: input, Resources: [sourceArn] }];
    const answer = await createClient(eventsService, gateway)(scope, "PutEvents", { Entries });
    const [{ ErrorCode, ErrorMessage = "" } = {}] = answer.Entries ?? [];
    if (ErrorCode) throw new AwsError(ErrorCode, ErrorMessage);
    return [];
  }
  if (!kindOfTarget(target))
    throw new AwsError("Undeliverable", `Slipway has no ${parseArn(Arn)?.service} for a schedule to call.`);
  // A template or an SDK gives a tag either as `{key, value}` or as `{name: text}`.
  const Tags = EcsParameters?.Tags?.flatMap((tag) =>
    (tag.key ? [[tag.key, tag.value]] : Object.entries(tag)).map(([Key = "", Value = ""]) => ({ Key, Value })),
  );
  const asRuleTarget = { Arn, Input, SqsParameters, EcsParameters: EcsParameters && { ...EcsParameters, Tags } };
  return send(gateway, { id, sourceArn, target: asRuleTarget, input }, context.store.nowMs());
}

/** A crash between the call and its commit means that the call is made again, with the same token. */
export async function lookAtInvocation(context: AppContext, id: string): Promise<NextLook> {
  const { store } = context;
  const invocation = await store.get(invocations, id);
  if (!invocation || invocation.dueAtMs > store.nowMs()) return invocation?.dueAtMs;
  try {
    await invoke(context, invocation);
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    const dueAtMs = retryTimeOf(invocation, error, store.nowMs());
    if (dueAtMs !== undefined) {
      await store.update(invocations, id, (stored) => ({ ...stored, failures: stored.failures + 1, dueAtMs }));
      return dueAtMs;
    }
    await giveUp(context, invocation, error);
  }
  await store.transact(async (tx) => {
    const stored = await tx.get(invocations, id);
    if (stored) tx.delete(invocations, stored);
  });
  return undefined;
}

async function giveUp({ gateway, log, store }: AppContext, invocation: Invocation, error: AwsError): Promise<void> {
  const { id, sourceArn, target } = invocation;
  const warn = (arn: string, cause: AwsError) =>
    log.warn(`Schedule ${lastArnSegment(sourceArn)} could not call ${arn}: ${withoutRequestId(cause)}`);
  warn(target.Arn, error);
  const { Arn } = target.DeadLetterConfig ?? {};
  if (!Arn) return;
  const attributes = {
    ERROR_CODE: error.code,
    ERROR_MESSAGE: error.message || error.code,
    EXECUTION_ID: id,
    RETRY_ATTEMPTS: String(invocation.failures),
    SCHEDULE_ARN: sourceArn,
    TARGET_ARN: target.Arn,
  };
  const letter = { id, sourceArn, target: { Arn }, input: inputOf(invocation), attributes };
  await send(gateway, letter, store.nowMs()).catch((cause) => {
    if (!(cause instanceof AwsError)) throw cause;
    warn(Arn, cause);
  });
}
