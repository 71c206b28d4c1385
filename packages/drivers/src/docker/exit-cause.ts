import { z } from "zod";
import { type EndingEvent, readPastEvents, recallEndingEvents, toSeconds } from "./container-events.ts";
import type { Inspection } from "./container-state.ts";
import type { Engine } from "./engine.ts";
import type { EventJournal } from "./event-journal.ts";

/** By Linux's numbers: the signals that end no program by default, and the three that ask one to reload or report. */
const HARMLESS_SIGNALS: Record<string, string> = {
  1: "HUP",
  10: "USR1",
  12: "USR2",
  17: "CHLD",
  18: "CONT",
  19: "STOP",
  20: "TSTP",
  21: "TTIN",
  22: "TTOU",
  23: "URG",
  28: "WINCH",
};

const PodmanInspection = z.object({ State: z.object({ StoppedByUser: z.boolean().optional() }) });

/**
 * Whether a container is known to have ended without being told to. Many programs exit 0 on SIGTERM, and Docker's
 * record of such an exit is that of a success. Only its events differ, so the exit must be among those that are known.
 */
export async function endedByItself(engine: Engine, journal: EventJournal, container: Inspection): Promise<boolean> {
  const events = await journal.read(container.Id);
  const isItsExit = ({ action, timeMs }: EndingEvent) => action === "die" && timeMs >= container.State.FinishedAt;
  if ((await engine.facts()).product === "Podman") {
    if (await wasSignalledByPodman(engine, container)) return false;
    return events.some(isItsExit) || !(await hasPodmanRebooted(engine, container));
  }
  if (!events.some(isItsExit)) events.push(...(await recallEndingEvents(engine, container.Id)));
  return events.some(isItsExit) && !events.some((event) => asksToEnd(event, container));
}

function asksToEnd({ action, signal = "", timeMs }: EndingEvent, { Config, State }: Inspection): boolean {
  // A container that was restarted has the events of its earlier runs too.
  if (action === "die" || timeMs < State.StartedAt) return false;
  const name = HARMLESS_SIGNALS[signal];
  // An image may choose any signal to be stopped by: Apache's is SIGWINCH.
  const stopSignal = Config.StopSignal?.toUpperCase().replace(/^SIG/, "");
  return name === undefined || stopSignal === name || stopSignal === signal;
}

/** Podman marks the container itself, for a stop and for any signal alike. Not even its events say which one. */
async function wasSignalledByPodman(engine: Engine, { Id }: Inspection): Promise<boolean> {
  const inspection = await engine.read(`/libpod/containers/${Id}/json`, PodmanInspection);
  return !inspection || inspection.State.StoppedByUser === true;
}

/** A machine that shuts down signals containers behind Podman's back. Podman logs a `refresh` after each boot. */
async function hasPodmanRebooted(engine: Engine, { State }: Inspection): Promise<boolean> {
  const query = { since: toSeconds(State.FinishedAt), stream: false, filters: { event: ["refresh"] } } as const;
  return (await readPastEvents(engine, query, z.object({ Action: z.literal("refresh") }))).length > 0;
}
