import type { CloudFormation } from "@slipway/aws-protocol";
import { unless } from "@slipway/resource-types";
import type { Resource } from "../state/resource.ts";
import { needsUpdate, sameSettings } from "./differences.ts";
import type { Draft } from "./draft.ts";
import { setOutputs } from "./exports.ts";
import { mayCleanUp } from "./nesting.ts";
import { failureSummary, isKeptOnRollback } from "./transitions.ts";

/** UPDATE_ROLLBACK_IN_PROGRESS: gives each stable resource its old settings, in the old order. */
export async function advanceRestore(draft: Draft): Promise<void> {
  const { stack } = draft;
  const byToken = new Map(stack.resources.map((resource) => [resource.token, resource]));
  const isRestored = (token: string) => !byToken.get(token)?.stable || draft.isDone(byToken.get(token));
  for (let isMoving = true; isMoving; ) {
    isMoving = false;
    for (const resource of stack.resources) {
      const { stable, settings: before } = resource;
      if (!stable || resource.pass === stack.pass || !stable.needs.every(isRestored)) continue;
      isMoving = true;
      const hasWork = needsUpdate(resource, stable.settings);
      Object.assign(resource, stable, { metadata: stable.metadata, pass: stack.pass });
      if (!hasWork) continue;
      if (stack.operation.skipped?.includes(resource.logicalId))
        draft.complete(resource, "Resource skipped during UpdateRollback");
      else if (resource.standIn || (sameSettings(before, stable.settings) && resource.isUntouched))
        draft.complete(resource);
      else draft.begin(resource, { kind: "update", before });
    }
  }
  if (draft.hasWork()) return;
  if (draft.failed().length > 0) {
    draft.setStatus("UPDATE_ROLLBACK_FAILED", failureSummary(draft));
    return;
  }
  const { deployment, outputs } = stack.stable ?? stack;
  // Only a nested stack can have got as far as its new outputs. It keeps them if another stack imports one already.
  await unless("ValidationError", setOutputs(draft, outputs));
  stack.deployment = deployment;
  draft.forgetStable();
  draft.setStatus("UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS");
}

/** The two clean-ups. As on AWS, what cannot be deleted is let go, and the stack still completes. */
export async function advanceCleanup(draft: Draft, finalStatus: CloudFormation.StackStatus): Promise<void> {
  if (!(await mayCleanUp(draft))) return;
  const { stack } = draft;
  const retired = stack.resources.filter((resource) => resource.retired);
  beginDeletes(draft, retired, (resource) => resource.retired === "keep", true);
  if (draft.hasWork()) return;
  const leftBehind = draft.failed().length > 0 ? "One or more resources could not be deleted." : undefined;
  stack.resources = stack.resources.filter((resource) => !resource.retired);
  for (const resource of stack.resources) if (resource.replaces) resource.replaces = undefined;
  const reason =
    finalStatus === "UPDATE_COMPLETE" ? leftBehind && `Update successful. ${leftBehind}` : stack.operation.failure;
  draft.setStatus(finalStatus, reason);
}

/** ROLLBACK_IN_PROGRESS and DELETE_IN_PROGRESS: deletes everything. */
export function advanceRemoval(draft: Draft, verb: "ROLLBACK" | "DELETE"): void {
  const { stack } = draft;
  const { skipped, isForced = false, onFailure } = stack.operation;
  const undoesCreate = verb === "ROLLBACK" || onFailure === "DELETE";
  const isKept = (resource: Resource) => {
    if (skipped?.includes(resource.logicalId)) return true;
    if (resource.retired) return resource.retired === "keep";
    return undoesCreate ? isKeptOnRollback(draft, resource) : resource.deletionPolicy !== "Delete";
  };
  beginDeletes(draft, stack.resources, isKept, isForced);
  if (draft.hasWork()) return;
  if (draft.failed().length > 0 && !isForced) {
    draft.setStatus(`${verb}_FAILED`, failureSummary(draft));
    return;
  }
  if (verb === "DELETE") stack.deletedAtMs = draft.tx.nowMs;
  draft.forgetStable();
  draft.setStatus(`${verb}_COMPLETE`, undoesCreate ? stack.operation.failure : undefined);
}

/** Begins to delete each resource that no other in `doomed` still needs. */
function beginDeletes(
  draft: Draft,
  doomed: Resource[],
  isKept: (resource: Resource) => boolean,
  passesFailures: boolean,
): void {
  const { pass } = draft.stack;
  const isOver = (resource: Resource) =>
    ["DELETE_COMPLETE", "DELETE_SKIPPED"].includes(resource.status) ||
    (passesFailures && resource.pass === pass && !resource.work);
  for (;;) {
    const left = doomed.filter((resource) => !isOver(resource));
    const needed = new Set(left.flatMap(({ needs }) => needs));
    const ready = left.filter((resource) => resource.pass !== pass && !needed.has(resource.token));
    if (ready.length === 0) return;
    for (const resource of ready) {
      if (isKept(resource)) {
        draft.setResourceStatus(resource, "DELETE_SKIPPED");
        continue;
      }
      draft.begin(resource, { kind: "delete" });
      if (resource.standIn) draft.complete(resource);
    }
  }
}
