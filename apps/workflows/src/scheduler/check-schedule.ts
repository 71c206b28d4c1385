import { parseArn, parseJson, type Scheduler } from "@slipway/aws-protocol";
import { kindOfTarget } from "@slipway/targets";
import { isTimeZone, readExpression } from "@slipway/timers";
import { invalid } from "./schedule.ts";
import { apiCallOf } from "./universal-target.ts";

const TEMPLATED_SERVICES =
  "codebuild codepipeline ecs events firehose inspector kinesis lambda sagemaker sns sqs states".split(" ");
const LATEST_SECONDS = 253_402_300_799;
const OLDEST_START_SECONDS = 300;

type Settings = Scheduler.CreateScheduleInput;

/** Gives the settings with AWS's defaults. */
export function checkSchedule(input: Settings, before: Settings | undefined, nowMs: number): Settings {
  const { ScheduleExpression, ScheduleExpressionTimezone = "UTC", FlexibleTimeWindow: window } = input;
  if (!isTimeZone(ScheduleExpressionTimezone))
    throw invalid(`Invalid timezone ${ScheduleExpressionTimezone} in ScheduleExpressionTimezone.`);
  const recurrence = readExpression(ScheduleExpression, ScheduleExpressionTimezone);
  if (!recurrence) throw invalid(`Invalid Schedule Expression ${ScheduleExpression}.`);
  if ((window.Mode === "FLEXIBLE") !== (window.MaximumWindowInMinutes !== undefined))
    throw invalid("MaximumWindowInMinutes must be provided when, and only when, FlexibleTimeWindowMode is FLEXIBLE.");
  checkDates(input, before, nowMs);
  checkTarget(input.Target);
  const { EcsParameters, RetryPolicy } = input.Target;
  return {
    ...input,
    ScheduleExpressionTimezone,
    State: input.State ?? "ENABLED",
    ActionAfterCompletion: input.ActionAfterCompletion ?? "NONE",
    Target: {
      ...input.Target,
      EcsParameters: EcsParameters && { TaskCount: 1, ...EcsParameters },
      RetryPolicy: { MaximumEventAgeInSeconds: 86_400, MaximumRetryAttempts: 185, ...RetryPolicy },
    },
  };
}

function checkDates({ StartDate, EndDate }: Settings, before: Settings | undefined, nowMs: number): void {
  if ([StartDate, EndDate].some((date = 0) => date < 0 || date > LATEST_SECONDS))
    throw invalid("The StartDate or EndDate you specify is out of range.");
  if (StartDate !== undefined && StartDate !== before?.StartDate && StartDate < nowMs / 1000 - OLDEST_START_SECONDS)
    throw invalid("The StartDate you specify cannot be earlier than 5 minutes ago.");
  if (StartDate !== undefined && EndDate !== undefined && StartDate >= EndDate)
    throw invalid("The StartDate you specify must come before the EndDate.");
}

function checkTarget(target: Scheduler.Target): void {
  const { Arn, Input, EcsParameters, EventBridgeParameters } = target;
  const service = parseArn(Arn)?.service;
  const isUniversal = apiCallOf(Arn) !== undefined;
  if (!service) throw invalid(`Parameter ${Arn} is not valid. Reason: Provided Arn is not in correct format.`);
  if (!isUniversal && !TEMPLATED_SERVICES.includes(service)) {
    const hint = service === "batch" ? " Use arn:aws:scheduler:::aws-sdk:batch:submitJob." : "";
    throw invalid(`${service} is not a supported service for a target.${hint}`);
  }
  if ((kindOfTarget(target) === "ecs") !== (EcsParameters !== undefined))
    throw invalid("Parameter(s) EcsParameters must be specified for an ECS cluster, and for no other target.");
  if ((service === "events") !== (EventBridgeParameters !== undefined))
    throw invalid("Parameter(s) EventBridgeParameters must be specified for an event bus, and for no other target.");
  const takesJson = isUniversal || ["ecs", "events", "lambda", "states"].includes(service);
  if (takesJson && Input !== undefined && parseJson(Input) === undefined)
    throw invalid("JSON syntax error in input for the target.");
}
