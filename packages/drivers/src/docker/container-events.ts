import { z } from "zod";
import { messageOf, parseMessages, readBody, readMessages, unavailable } from "./connection.ts";
import { Labels, TimeMs } from "./container-state.ts";
import type { Engine } from "./engine.ts";
import { STORE_LABEL, TASK_LABEL } from "./naming.ts";

/** For `since`, where 0 would mean "from now". */
export const FROM_THE_START = 1;

const EngineEvent = z
  .object({
    Action: z.string(),
    Actor: z.object({ ID: z.string().default(""), Attributes: Labels }),
    timeNano: z.number().default(0),
  })
  .transform(({ Action, Actor: { ID, Attributes }, timeNano }) => ({
    containerId: ID,
    storeId: Attributes?.[STORE_LABEL],
    taskId: Attributes?.[TASK_LABEL],
    action: Action,
    signal: Attributes?.signal,
    timeMs: timeNano / 1_000_000,
  }));
export type ContainerEvent = z.infer<typeof EngineEvent> & { taskId: string };

/** The actions that tell how a container came to end. */
export const ENDING_ACTIONS = ["kill", "stop", "die"];

/** What is kept of such an event. `signal` is the number that a `kill` sent, and the time is the engine's. */
export const EndingEvent = z.object({ action: z.string(), signal: z.string().optional(), timeMs: z.number() });
export type EndingEvent = z.infer<typeof EndingEvent>;

/** The events of a store's tasks. On Docker they begin with those that the engine still remembers. */
export async function watchContainers(
  engine: Engine,
  storeId: string,
  onEvent: (event: ContainerEvent) => void,
  signal: AbortSignal,
): Promise<{ ended: Promise<void> }> {
  const filters = {
    type: ["container"],
    event: [...ENDING_ACTIONS, "destroy", "health_status"],
    label: [`${STORE_LABEL}=${storeId}`],
  };
  const { product } = await engine.facts();
  const query = { filters, ...(product === "Docker" && { since: FROM_THE_START }) };
  const opened = await engine.open({ method: "GET", path: "/events", query }, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!opened) return { ended: Promise.resolve() };
  if ("status" in opened) throw unavailable(messageOf(opened));
  const relay = async () => {
    for await (const { taskId, ...event } of readMessages(opened.stream, EngineEvent)) {
      if (event.storeId === storeId && taskId !== undefined) onEvent({ ...event, taskId });
    }
  };
  // A broken stream is just the subscription's end.
  return { ended: relay().catch(() => undefined) };
}

/** Docker remembers its last 256 events, of all containers together, until it stops. */
export async function recallEndingEvents(engine: Engine, containerId: string): Promise<EndingEvent[]> {
  const info = await engine.call({ method: "GET", path: "/info" });
  const { SystemTime } = readBody(info, z.object({ SystemTime: TimeMs }));
  const filters = { container: [containerId], event: ENDING_ACTIONS };
  // The answer ends only when `until` has passed on the engine's clock.
  const query = { since: FROM_THE_START, until: toSeconds(SystemTime + 1), filters };
  return readPastEvents(engine, query, EngineEvent);
}

export async function readPastEvents<T>(
  engine: Engine,
  query: { since: number | string; until?: string; stream?: false; filters: object },
  schema: z.ZodType<T>,
): Promise<T[]> {
  const reply = await engine.call({ method: "GET", path: "/events", query });
  if (reply.status !== 200) throw unavailable(messageOf(reply));
  return parseMessages(reply.text.split("\n"), schema);
}

export const toSeconds = (timeMs: number) => (timeMs / 1000).toFixed(3);
