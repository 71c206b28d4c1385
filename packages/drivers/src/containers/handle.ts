import { z } from "zod";
import type { Handle, RuntimeTask } from "../runtime.ts";

export const HANDLE_KIND = "containers";
export const HANDLE_VERSION = 1;

const notesSchema = z.object({
  /** `tentative`: it asks for host ports that it can do without. `any`: it could not start with them. */
  hostPorts: z.enum(["tentative", "any"]).optional(),
  /** An earlier container that never ran, which must go before another takes its name. */
  discardedId: z.string().optional(),
  /** It has a sandbox that nothing in its task calls for. */
  hasRelay: z.boolean().optional(),
  /** Set once the stop signal has been sent. */
  killAtMs: z.number().optional(),
});

/** A handle's state: notes on each container, in the task's order. */
const stateSchema = z.array(notesSchema).default([]);

export type Notes = z.infer<typeof notesSchema>;

function allNotes({ handle, containers }: RuntimeTask): Notes[] {
  const isReadable = handle?.kind === HANDLE_KIND && handle.version === HANDLE_VERSION;
  const stored = isReadable ? stateSchema.parse(handle.state) : [];
  return containers.map((_, i) => stored[i] ?? {});
}

export function notesOn(task: RuntimeTask, name: string): Notes {
  return allNotes(task)[task.containers.findIndex((container) => container.name === name)] ?? {};
}

export function handleWith(task: RuntimeTask, name: string, change: Notes): Handle {
  const state = allNotes(task).map((notes, i) => (task.containers[i]?.name === name ? { ...notes, ...change } : notes));
  return { kind: HANDLE_KIND, version: HANDLE_VERSION, state };
}
