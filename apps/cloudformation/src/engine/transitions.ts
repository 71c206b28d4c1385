// How a stack enters each of its passes.
import type { Resource } from "../state/resource.ts";
import type { Deployment } from "../state/stack.ts";
import type { Draft } from "./draft.ts";
import { importFault } from "./exports.ts";
import { describeFaults, type ResourceFault } from "./faults.ts";

export const USER_INITIATED = "User Initiated";

/** Begins a create or an update. What is wrong from the start fails it here, before any resource is touched. */
export async function beginApply(draft: Draft, deployment: Deployment, faults: ResourceFault[]): Promise<void> {
  const { stack } = draft;
  const isCreate = stack.status === "REVIEW_IN_PROGRESS";
  if (!isCreate) {
    draft.keepStable();
    stack.updatedAtMs = draft.tx.nowMs;
  }
  draft.setStatus(isCreate ? "CREATE_IN_PROGRESS" : "UPDATE_IN_PROGRESS", USER_INITIATED);
  stack.deployment = deployment;
  const current = draft.current();
  for (const fault of faults) {
    const id = current.get(fault.logicalId)?.id;
    draft.addEvent({ ...fault, id }, id ? "UPDATE_FAILED" : "CREATE_FAILED", fault.reason);
  }
  const reason = describeFaults(faults) ?? (await importFault(draft, deployment));
  if (reason) failOperation(draft, reason);
}

export function failureSummary(draft: Draft): string {
  const lists = (["create", "update", "delete"] as const).flatMap((verb) => {
    const failed = draft.failed().filter(({ status }) => status === `${verb.toUpperCase()}_FAILED`);
    const names = failed.map(({ logicalId }) => logicalId).join(", ");
    return names ? [`The following resource(s) failed to ${verb}: [${names}].`] : [];
  });
  return lists.join(" ");
}

/** A create or an update cannot go on. */
export function failOperation(draft: Draft, reason: string): void {
  const { status, operation } = draft.stack;
  const isCreate = status === "CREATE_IN_PROGRESS";
  draft.noteFailure(reason);
  if (operation.onFailure === "DO_NOTHING") draft.setStatus(isCreate ? "CREATE_FAILED" : "UPDATE_FAILED", reason);
  else if (!isCreate) beginUpdateRollback(draft, reason);
  else if (operation.onFailure === "DELETE")
    draft.setStatus("DELETE_IN_PROGRESS", `${reason} Delete requested by user.`);
  else draft.setStatus("ROLLBACK_IN_PROGRESS", `${reason} Rollback requested by user.`);
}

/** The stable resources take their names back, and whatever the update added is left for the clean-up. */
export function beginUpdateRollback(draft: Draft, reason: string): void {
  const { stack } = draft;
  draft.setStatus("UPDATE_ROLLBACK_IN_PROGRESS", reason);
  for (const resource of stack.resources) {
    if (!resource.stable) retire(resource, isKeptOnRollback(draft, resource));
    else if (resource.retired) {
      resource.retired = undefined;
      draft.addEvent(resource, "UPDATE_COMPLETE", undefined);
    }
  }
}

export function isKeptOnRollback(
  { stack }: Draft,
  { deletionPolicy, replaces, isImported = false }: Resource,
): boolean {
  return isImported || (deletionPolicy === "Retain" && !replaces && !stack.operation.deletesNewOnRollback);
}

export function retire(resource: Resource, isKept: boolean): void {
  resource.retired = isKept ? "keep" : "delete";
}
