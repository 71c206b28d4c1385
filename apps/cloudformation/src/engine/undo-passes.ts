import type { CloudFormation } from "@slipway/aws-protocol";
import { typeNamed } from "../known-types.ts";
import type { Resource } from "../state/stack.ts";
import { isUnsettled, sameSettings } from "./differences.ts";
import type { Draft } from "./draft.ts";
import { failureSummary, isKeptOnRollback } from "./transitions.ts";

/** UPDATE_ROLLBACK_IN_PROGRESS: gives each stable resource its old settings, in the old order. */
export function advanceRestore(draft: Draft): void {
  const { stack } = draft;
  const { deployment = stack.deployment, resources: stable = [] } = stack.stable ?? {};
  const byToken = new Map(stack.resources.map((resource) => [resource.token, resource]));
  const stableTokens = new Set(stable.map(({ token }) => token));
  const isRestored = (token: string) => !stableTokens.has(token) || draft.isDone(byToken.get(token));
  for (let isMoving = true; isMoving; ) {
    isMoving = false;
    for (const { token, settings, metadata, deletionPolicy, replacePolicy, needs } of stable) {
      const resource = byToken.get(token);
      if (!resource || resource.pass === stack.pass || !needs.every(isRestored)) continue;
      isMoving = true;
      const before = resource.settings;
      Object.assign(resource, { settings, metadata, deletionPolicy, replacePolicy, needs, pass: stack.pass });
      if (!isUnsettled(resource) && sameSettings(before, settings)) continue;
      if (stack.operation.skipped?.includes(resource.logicalId))
        draft.complete(resource, "Resource skipped during UpdateRollback");
      else if (!typeNamed(resource.type) || (sameSettings(before, settings) && resource.isUntouched))
        draft.complete(resource);
      else draft.begin(resource, { kind: "update", before });
    }
  }
  if (draft.hasWork()) return;
  if (draft.failed().length > 0) {
    draft.setStatus("UPDATE_ROLLBACK_FAILED", failureSummary(draft));
    return;
  }
  Object.assign(stack, { deployment, stable: undefined });
  draft.setStatus("UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS");
}

/** The two clean-ups. As on AWS, what cannot be deleted is let go, and the stack still completes. */
export function advanceCleanup(draft: Draft, finalStatus: CloudFormation.StackStatus): void {
  const { stack } = draft;
  const retired = stack.resources.filter((resource) => resource.retired);
  beginDeletes(draft, retired, (resource) => resource.retired === "keep", true);
  if (draft.hasWork()) return;
  const leftBehind = draft.failed().length > 0 ? "One or more resources could not be deleted." : undefined;
  stack.resources = stack.resources.filter((resource) => !resource.retired);
  for (const resource of stack.resources) resource.replaces = undefined;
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
  if (verb === "DELETE") Object.assign(stack, { deletedAtMs: draft.tx.nowMs, stable: undefined });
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
      if (!typeNamed(resource.type)) draft.complete(resource);
    }
  }
}
