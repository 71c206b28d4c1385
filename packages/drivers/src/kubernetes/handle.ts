import { z } from "zod";
import type { Handle, RuntimeTask } from "../runtime.ts";

export const HANDLE_KIND = "pod";
export const HANDLE_VERSION = 1;

const Binding = z.object({ containerPort: z.number(), hostPort: z.number(), protocol: z.enum(["tcp", "udp"]) });

const Notes = z.object({
  /** By container: the ports of this machine that lead to it. */
  ports: z.record(z.string(), z.array(Binding)).optional(),
  /** The containers whose health check did not pass in time. */
  neverHealthy: z.array(z.string()).optional(),
  /** Why the cluster takes no more pods for now. */
  overQuota: z.string().optional(),
  /** Set once the whole pod is ending: how long its node has to say that it has. */
  giveUpAtMs: z.number().optional(),
  hasGivenUp: z.boolean().optional(),
});
export type Notes = z.infer<typeof Notes>;

export function notesOf({ handle }: RuntimeTask): Notes {
  return handle?.kind === HANDLE_KIND && handle.version === HANDLE_VERSION ? Notes.parse(handle.state) : {};
}

export function handleWith(task: RuntimeTask, change: Notes): Handle {
  return { kind: HANDLE_KIND, version: HANDLE_VERSION, state: { ...notesOf(task), ...change } };
}
