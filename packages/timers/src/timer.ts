import { z } from "zod";
import type { Recurrence } from "./expression.ts";

/** When something ticks. A one-time recurrence has no start or end. */
export interface Timetable {
  recurrence: Recurrence;
  startMs?: number;
  endMs?: number;
  /** A rate's first tick comes after one interval, and not at its start. */
  waitsFirst?: boolean;
}

/** `scheduledAtMs` is the timetable's own time. `dueAtMs` is when the store's clock gets there, under the time scale. */
const tickSchema = z.object({ scheduledAtMs: z.number(), dueAtMs: z.number() });
type Tick = z.infer<typeof tickSchema>;

export const timerSchema = z.object({
  /** A rate counts from here. */
  originMs: z.number(),
  timeScale: z.number(),
  /** Absent once the timetable has ended. */
  next: tickSchema.optional(),
});
export type Timer = z.infer<typeof timerSchema>;

export interface Clock {
  nowMs: number;
  /** When this process began to keep time. */
  upSinceMs: number;
  timeScale: number;
}

/** However great the time scale. */
const LEAST_GAP_MS = 100;
/** A tick that is later than this was slept through. */
const MOST_LATE_MS = 60_000;
/** A replica that has just started may be the first to see a tick that another was about to fire. */
const HANDOVER_MS = 500;

function firstAfter({ recurrence, startMs = 0, endMs = Infinity }: Timetable, originMs: number, ms: number) {
  if (recurrence.kind === "at") return recurrence.atMs > ms ? recurrence.atMs : undefined;
  const afterMs = Math.max(ms, startMs - 1);
  const nextMs =
    recurrence.kind === "cron"
      ? recurrence.after(afterMs)
      : originMs + (Math.floor((afterMs - originMs) / recurrence.everyMs) + 1) * recurrence.everyMs;
  return nextMs !== undefined && nextMs <= endMs ? nextMs : undefined;
}

function tickAt(scheduledAtMs: number | undefined, from: Tick, timeScale: number, leastGapMs = 0): Tick | undefined {
  if (scheduledAtMs === undefined) return undefined;
  const gapMs = Math.ceil((scheduledAtMs - from.scheduledAtMs) / timeScale);
  return { scheduledAtMs, dueAtMs: from.dueAtMs + Math.max(gapMs, leastGapMs) };
}

/** A one-time tick that is already past is due at once. */
function startTimer(timetable: Timetable, { nowMs, timeScale }: Clock): Timer {
  const { recurrence, startMs: originMs = nowMs, waitsFirst } = timetable;
  // A start of "now" has always passed by the time that it is stored.
  const fromMs = nowMs - originMs < MOST_LATE_MS ? Math.min(originMs, nowMs) : nowMs;
  const firstMs =
    recurrence.kind === "at" ? recurrence.atMs : firstAfter(timetable, originMs, waitsFirst ? nowMs : fromMs - 1);
  return { originMs, timeScale, next: tickAt(firstMs, { scheduledAtMs: nowMs, dueAtMs: nowMs }, timeScale) };
}

/** Gives the timer as it should be now, and the scheduled time of the tick that fires, if one does. */
export function stepTimer(
  stored: Timer | undefined,
  timetable: Timetable,
  clock: Clock,
): { timer: Timer; firedAtMs?: number } {
  const { nowMs, upSinceMs, timeScale } = clock;
  const timer = stored ?? startTimer(timetable, clock);
  const { next, originMs } = timer;
  if (!next) return { timer };
  const isMissed = next.dueAtMs < Math.max(upSinceMs - HANDOVER_MS, nowMs - MOST_LATE_MS);
  if (isMissed || timer.timeScale !== timeScale) {
    const now = { scheduledAtMs: nowMs, dueAtMs: nowMs };
    // Under a time scale a one-time tick is missed while its own time is still to come.
    const isOver = isMissed && timetable.recurrence.kind === "at";
    const nextMs = isOver ? undefined : firstAfter(timetable, originMs, nowMs);
    return { timer: { originMs, timeScale, next: tickAt(nextMs, now, timeScale) } };
  }
  if (next.dueAtMs > nowMs) return { timer };
  const following = tickAt(firstAfter(timetable, originMs, next.scheduledAtMs), next, timeScale, LEAST_GAP_MS);
  return { timer: { ...timer, next: following }, firedAtMs: next.scheduledAtMs };
}
