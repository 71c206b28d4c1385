import { defineCollection, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { partsOf } from "./execution.ts";

/** One line of control: an execution's top level, a branch of a Parallel, or an iteration of an inline Map. */
const threadSchema = z.object({
  id: z.string(),
  executionId: z.string(),
  parent: z.object({ threadId: z.string(), fanOutId: z.string(), index: z.number() }).optional(),
  stateName: z.string(),
  /** The state's, as JSON. */
  input: z.string(),
  /** Its own, as JSON by name. Those of outer scopes stay with the threads above it. */
  variables: z.record(z.string(), z.string()),
  /**
   * It is about to enter the state, or to try its work again; it is in a Wait; it awaits a call or a fan-out; it has
   * failed or was aborted, and is kept for a redrive; or it has succeeded, and is not stored.
   */
  phase: z.enum(["entering", "retrying", "waiting", "calling", "joining", "halted", "done"]),
  dueAtMs: z.number().optional(),
  callId: z.string().optional(),
  fanOutId: z.string().optional(),
  entered: z.object({ eventId: z.number(), previousEventId: z.number(), atMs: z.number() }).optional(),
  /** The place of the retrier that each retry used, and how often. */
  retries: z.record(z.string(), z.number()),
  lastEventId: z.number(),
});
export type Thread = z.infer<typeof threadSchema>;

export const dueThreadsOf = (executionId: string) => `execution-due:${executionId}`;

/** The top level has the execution's id. */
export const threads = defineCollection<Thread>({
  name: "execution-thread",
  schema: threadSchema,
  idOf: ({ id }) => id,
  indexes: ({ executionId, dueAtMs }) => [
    { index: partsOf(executionId, "execution-thread") },
    ...(dueAtMs === undefined ? [] : [{ index: dueThreadsOf(executionId), order: sortableNumber(dueAtMs) }]),
  ],
});

export function newThread(
  start: Pick<Thread, "id" | "executionId" | "parent" | "stateName" | "input" | "lastEventId" | "dueAtMs">,
): Thread {
  return { ...start, variables: {}, phase: "entering", retries: {} };
}
