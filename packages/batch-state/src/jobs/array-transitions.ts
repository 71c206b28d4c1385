import type { Job, JobArray } from "./job.ts";
import { childId } from "./job-ids.ts";
import { DEPENDENCY_FAILED, finish } from "./waiting-transitions.ts";

export type ArrayParent = Job & { array: JobArray };

export const isArrayParent = (job: Job): job is ArrayParent => job.array !== undefined;

export function newChild({ array, watchers: _watchers, ...parent }: ArrayParent, index: number): Job {
  const order = parent.order + String(index).padStart(4, "0");
  return { ...parent, id: childId(parent.id, index), order, awaited: array.childrenAwaited };
}

export function recordChildrenCreated(parent: ArrayParent, created: number): Job {
  return {
    ...parent,
    array: { ...parent.array, created },
    status: created === parent.array.size ? "PENDING" : "SUBMITTED",
  };
}

/** `children` counts them by status. Finished counts only rise, so a stale one can only delay this. */
export function settleArray(parent: ArrayParent, children: Map<string, number>, nowMs: number): Job {
  const succeeded = children.get("SUCCEEDED") ?? 0;
  if (parent.status !== "PENDING" || succeeded + (children.get("FAILED") ?? 0) < parent.array.created) return parent;
  if (succeeded === parent.array.size) return finish(parent, "SUCCEEDED", undefined, nowMs);
  const reason = parent.stop?.reason ?? (parent.dependencyFailed ? DEPENDENCY_FAILED : "Array Child Job failed");
  return finish(parent, "FAILED", reason, nowMs);
}
