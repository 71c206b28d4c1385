import { formatArn, type Handler, refusal, type Scheduler, type Scope, scopeKey } from "@slipway/aws-protocol";
import { schedulerService } from "@slipway/aws-protocol/scheduler";
import type { AppContext } from "@slipway/service";
import { defineCollection, joinKey, type Reader } from "@slipway/store";
import { readExpression, type Timetable, timerIndexes, timerSchema, timerWakes } from "@slipway/timers";
import { z } from "zod";
import { TICK_QUEUE } from "./activity.ts";

export type Operation<Name extends keyof Scheduler.Operations> = Handler<Scheduler.Operations, Name, AppContext>;

export const DEFAULT_GROUP = "default";

export const invalid = refusal("ValidationException");
export const notFound = refusal("ResourceNotFoundException", 404);
export const conflict = refusal("ConflictException", 409);

const scopeSchema = z.object({ account: z.string(), region: z.string() });

const groupSchema = z.object({
  scope: scopeSchema,
  name: z.string(),
  tags: z.array(schedulerService.shape("Tag")),
  clientToken: z.string().optional(),
  createdAtMs: z.number().optional(),
});
export type Group = z.infer<typeof groupSchema>;

export const groupArnOf = ({ scope, name }: Pick<Group, "scope" | "name">) =>
  formatArn("scheduler", scope, `schedule-group/${name}`);
export const groupsIn = (scope: Scope) => joinKey("schedule-groups", scopeKey(scope));

/** The default group is stored only once it is tagged, and is in no index. */
export const groups = defineCollection<Group>({
  name: "schedule-group",
  schema: groupSchema,
  idOf: groupArnOf,
  indexes: ({ scope, name }) => (name === DEFAULT_GROUP ? [] : [{ index: groupsIn(scope), order: name }]),
});

export async function requireGroup(reader: Reader, scope: Scope, name = DEFAULT_GROUP): Promise<Group> {
  const group = await reader.get(groups, groupArnOf({ scope, name }));
  if (group) return group;
  if (name === DEFAULT_GROUP) return { scope, name, tags: [] };
  throw notFound(`Schedule group ${name} does not exist.`);
}

const scheduleSchema = z.object({
  scope: scopeSchema,
  group: z.string(),
  /** As it was last sent, with AWS's defaults. */
  settings: schedulerService.shape("CreateScheduleInput"),
  createdAtMs: z.number(),
  modifiedAtMs: z.number(),
  timer: timerSchema.optional(),
});
export type Schedule = z.infer<typeof scheduleSchema>;

export const scheduleArn = (scope: Scope, group: string, name: string) =>
  formatArn("scheduler", scope, `schedule/${group}/${name}`);
export const arnOf = ({ scope, group, settings }: Schedule) => scheduleArn(scope, group, settings.Name);

/** Of one group, or of all. */
export const schedulesIn = (scope: Scope, group = "") => joinKey("schedules", scopeKey(scope), group);

export const schedules = defineCollection<Schedule>({
  name: "schedule",
  schema: scheduleSchema,
  idOf: arnOf,
  indexes: (schedule) => [
    { index: schedulesIn(schedule.scope), order: schedule.settings.Name },
    { index: schedulesIn(schedule.scope, schedule.group), order: schedule.settings.Name },
    ...timerIndexes(TICK_QUEUE, schedule),
  ],
  wakes: (schedule) => (schedule.settings.State === "ENABLED" ? timerWakes(TICK_QUEUE, arnOf(schedule), schedule) : []),
});

export async function requireSchedule(
  reader: Reader,
  scope: Scope,
  { GroupName, Name }: Scheduler.GetScheduleInput,
): Promise<Schedule> {
  const group = await requireGroup(reader, scope, GroupName);
  const schedule = await reader.get(schedules, scheduleArn(scope, group.name, Name));
  if (!schedule) throw notFound(`Schedule ${Name} does not exist.`);
  return schedule;
}

export function timetableOf({ settings }: Schedule): Timetable | undefined {
  const { State, ScheduleExpression, ScheduleExpressionTimezone, StartDate, EndDate } = settings;
  const recurrence = State === "ENABLED" ? readExpression(ScheduleExpression, ScheduleExpressionTimezone) : undefined;
  const toMs = (seconds: number | undefined) => (seconds === undefined ? undefined : Math.round(seconds * 1000));
  return recurrence && { recurrence, startMs: toMs(StartDate), endMs: toMs(EndDate) };
}
