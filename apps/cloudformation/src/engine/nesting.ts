// A nested stack keeps what its update has replaced or added until the stacks around it can no longer roll back.

import { STACK_QUEUE, type StackRecord, stacks } from "../state/stack.ts";
import { NESTED_STACK } from "../types/known-types.ts";
import type { Draft } from "./draft.ts";

const isCleaningUp = ({ status }: StackRecord) => status.endsWith("_CLEANUP_IN_PROGRESS");

async function waitsForOuterStack({ tx, stack }: Draft): Promise<boolean> {
  // It has been let go already, and may have begun to delete.
  if (stack.status === "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS" && !stack.stable) return false;
  for (let id = stack.nesting?.parentId; id; ) {
    const outer = await tx.get(stacks, id);
    const isUndecided = outer?.stable && /^UPDATE_.*IN_PROGRESS$/.test(outer.status);
    // An update that began after this stack's is waiting for this stack.
    if (isUndecided && (outer.updatedAtMs ?? 0) <= (stack.updatedAtMs ?? 0)) return true;
    id = outer?.nesting?.parentId;
  }
  return false;
}

/** Whether a clean-up may delete now. The innermost stacks go first. */
export async function mayCleanUp(draft: Draft): Promise<boolean> {
  if (await waitsForOuterStack(draft)) return false;
  draft.forgetStable();
  const ids = draft.stack.resources.flatMap(({ type, id }) => (type === NESTED_STACK && id ? id : []));
  const busy = (await draft.tx.getMany(stacks, ids)).filter(isCleaningUp);
  for (const { id } of busy) draft.tx.wake(STACK_QUEUE, id);
  return busy.length === 0;
}
