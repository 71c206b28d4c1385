import { pageOfList } from "@slipway/aws-protocol";
import { isTimeZone, readExpression } from "@slipway/timers";
import type { ScalingOperation as Operation } from "../../operation.ts";
import { actionId, actions, actionsOf } from "../scheduled-action.ts";
import {
  invalid,
  limitExceeded,
  memberArnOf,
  notFound,
  pageRequest,
  requireTarget,
  targetIdOf,
  targetsFor,
} from "../target.ts";

const MOST_ACTIONS = 200;
const LATEST_SECONDS = 253_402_300_799;

/** As on AWS, an update keeps what is not sent, but for the start and the end. */
export const putScheduledAction: Operation<"PutScheduledAction"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { ScheduledActionName: name, StartTime, EndTime } = input;
    const target = await requireTarget(tx, scope, input);
    const targetId = targetIdOf(target);
    const before = await tx.get(actions, actionId(targetId, name));
    const { Schedule = "", Timezone, ScalableTargetAction } = { ...before?.wire, ...input };
    const { MinCapacity, MaxCapacity } = ScalableTargetAction ?? {};
    if (Timezone !== undefined && !isTimeZone(Timezone)) throw invalid(`The time zone ${Timezone} is not valid.`);
    if (!readExpression(Schedule, Timezone))
      throw invalid(
        "Schedule expressions must have the following syntax: rate(<number> (minutes?|hours?|days?)), cron(<cron_expression>) or at(yyyy-MM-dd'T'HH:mm:ss).",
      );
    if (MinCapacity === undefined && MaxCapacity === undefined)
      throw invalid("At least one of minimum capacity and maximum capacity should be provided.");
    if ((MinCapacity ?? 0) < 0 || (MaxCapacity ?? Infinity) < (MinCapacity ?? 0))
      throw invalid("Maximum capacity cannot be less than minimum capacity, nor either less than 0");
    if ((StartTime ?? 0) < 0 || (StartTime ?? 0) >= (EndTime ?? LATEST_SECONDS) || (EndTime ?? 0) > LATEST_SECONDS)
      throw invalid("The start time must be before the end time.");
    if (!before && (await tx.size(actionsOf(targetId))) >= MOST_ACTIONS)
      throw limitExceeded(`A scalable target can have at most ${MOST_ACTIONS} scheduled actions.`);
    const wire = {
      ...{ ...input, Schedule, Timezone, ScalableTargetAction },
      ScheduledActionARN: memberArnOf(target, "scheduledAction", `scheduledActionName/${name}`),
      CreationTime: before?.wire.CreationTime ?? tx.nowMs / 1000,
    };
    const keepsTime = (["Schedule", "Timezone", "StartTime", "EndTime"] as const).every(
      (key) => wire[key] === before?.wire[key],
    );
    tx.put(actions, { targetId, wire, timer: keepsTime ? before?.timer : undefined });
    return {};
  });

export const deleteScheduledAction: Operation<"DeleteScheduledAction"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const target = await requireTarget(tx, scope, input);
    const action = await tx.get(actions, actionId(targetIdOf(target), input.ScheduledActionName));
    if (!action) throw notFound(`No scheduled action found with the name ${input.ScheduledActionName}`);
    tx.delete(actions, action);
    return {};
  });

export const describeScheduledActions: Operation<"DescribeScheduledActions"> = async (input, { store, scope }) => {
  const { ScheduledActionNames: names = [] } = input;
  const owners = await targetsFor(store, scope, input);
  const all = await Promise.all(owners.map((target) => store.all(actions, actionsOf(targetIdOf(target)))));
  const asked = all
    .flat()
    .flatMap(({ wire }) => (names.length === 0 || names.includes(wire.ScheduledActionName) ? wire : []));
  const { items, nextToken } = pageOfList(asked, ({ ScheduledActionARN }) => ScheduledActionARN, pageRequest(input));
  return { ScheduledActions: items, NextToken: nextToken };
};
