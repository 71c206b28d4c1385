import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import type { AppContext } from "@slipway/service";
import { defineCollection, joinKey } from "@slipway/store";
import { readExpression, TimerWorker, timerIndexes, timerSchema, timerWakes } from "@slipway/timers";
import { z } from "zod";
import { ACTION_QUEUE } from "./activity.ts";
import { targets } from "./target.ts";

const actionSchema = z.object({
  targetId: z.string(),
  wire: autoScalingService.shape("ScheduledAction"),
  timer: timerSchema.optional(),
});
type Action = z.infer<typeof actionSchema>;

export const actionsOf = (targetId: string) => joinKey("scheduled-actions", targetId);
export const actionId = (targetId: string, name: string) => joinKey(targetId, name);
const idOf = ({ targetId, wire }: Action) => actionId(targetId, wire.ScheduledActionName);

export const actions = defineCollection<Action>({
  name: "scheduled-action",
  schema: actionSchema,
  idOf,
  indexes: (action) => [{ index: actionsOf(action.targetId) }, ...timerIndexes(ACTION_QUEUE, action)],
  wakes: (action) => timerWakes(ACTION_QUEUE, idOf(action), action),
});

/** A tick moves the target's bounds. One that is set past the other takes the other along. */
export const createActionTimers = (context: AppContext) =>
  new TimerWorker(context, {
    queue: ACTION_QUEUE,
    collection: actions,
    timetableOf({ wire: { Schedule, Timezone, StartTime, EndTime } }) {
      const recurrence = readExpression(Schedule, Timezone);
      return recurrence && { recurrence, startMs: StartTime && StartTime * 1000, endMs: EndTime && EndTime * 1000 };
    },
    async onTick(tx, { targetId, wire }) {
      const target = await tx.get(targets, targetId);
      if (!target || target.suspended.ScheduledScalingSuspended) return;
      const { MinCapacity, MaxCapacity } = wire.ScalableTargetAction ?? {};
      const most = MaxCapacity ?? Math.max(target.most, MinCapacity ?? 0);
      const least = MinCapacity ?? Math.min(target.least, most);
      const boundsCause = `scheduled action name ${wire.ScheduledActionName} was triggered`;
      tx.put(targets, { ...target, least, most, boundsCause });
    },
  });
