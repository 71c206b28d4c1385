import { isDeepStrictEqual } from "node:util";
import { type CloudFormation, lastArnSegment, type Scope, scopeOfArn } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import { type Resource, stackResources, type Work } from "../state/resource.ts";
import { hiddenValues, type Stack, type StackRecord, stacks, withResources } from "../state/stack.ts";
import { stackEvents } from "../state/stack-records.ts";
import { masked } from "../template/masking.ts";
import { formerSettings } from "./differences.ts";

const MOST_REASON_LENGTH = 2_000;

/** A stack that one transaction is changing. Every change of status writes its event in the same commit. */
export class Draft {
  readonly tx: Transaction;
  readonly stack: Stack;
  readonly scope: Scope;
  private readonly stored: Stack | undefined;

  /** Its record was read in `tx`, unless it is new. That guards its resources too, since each change is a revision. */
  constructor(tx: Transaction, stack: Stack, { isNew = false } = {}) {
    this.tx = tx;
    this.stored = isNew ? undefined : stack;
    const { resources, ...record } = stack;
    // A resource's members are replaced, and never changed in place.
    this.stack = { ...structuredClone(record), resources: resources.map((resource) => ({ ...resource })) };
    this.scope = scopeOfArn(stack.id);
  }

  /** The resources that the template's names stand for. */
  current(): Map<string, Resource> {
    return new Map(this.stack.resources.filter(({ retired }) => !retired).map((each) => [each.logicalId, each]));
  }

  /** Those that have failed in this pass. */
  failed(): Resource[] {
    return this.stack.resources.filter(({ pass, status }) => pass === this.stack.pass && status.endsWith("_FAILED"));
  }

  hasWork(): boolean {
    return this.stack.resources.some(({ work }) => work);
  }

  /** Whether this pass has finished with it, and well. */
  isDone(resource: Resource | undefined): boolean {
    return resource?.pass === this.stack.pass && !resource.work && !resource.status.endsWith("_FAILED");
  }

  /** Begins a new pass, and gives up whatever the last one had begun. */
  setStatus(status: CloudFormation.StackStatus, reason?: string): void {
    const { stack } = this;
    for (const resource of stack.resources) {
      if (resource.work) this.fail(resource, `Resource ${WORK_NOUNS[resource.work.kind]} cancelled`);
    }
    Object.assign(stack, { status, reason: this.shown(reason), pass: stack.pass + 1 });
    this.addEvent({ logicalId: stack.name, id: stack.id, type: "AWS::CloudFormation::Stack" }, status, reason);
  }

  setResourceStatus(resource: Resource, status: CloudFormation.ResourceStatus, reason?: string): void {
    Object.assign(resource, { status, reason: this.shown(reason), updatedAtMs: this.tx.nowMs, pass: this.stack.pass });
    this.addEvent(resource, status, reason);
  }

  begin(resource: Resource, work: Omit<Work, "beganAtMs">, reason?: string): void {
    resource.work = { ...work, beganAtMs: this.tx.nowMs };
    this.setResourceStatus(resource, `${verbOf(resource)}_IN_PROGRESS`, reason);
  }

  complete(resource: Resource, reason?: string): void {
    this.setResourceStatus(resource, `${verbOf(resource)}_COMPLETE`, reason);
    if (resource.work?.kind === "create") resource.isMade = true;
    resource.mayStillHave = undefined;
    resource.work = undefined;
  }

  fail(resource: Resource, reason: string): void {
    this.setResourceStatus(resource, `${verbOf(resource)}_FAILED`, reason);
    resource.mayStillHave = formerSettings(resource);
    resource.work = undefined;
    this.noteFailure(`${resource.logicalId}: ${reason}`);
  }

  noteFailure(reason: string): void {
    this.stack.operation.failure ??= this.shown(reason);
  }

  addEvent(subject: Pick<Resource, "logicalId" | "id" | "type">, status: string, reason: string | undefined): void {
    const { stack, tx } = this;
    const atMs = Math.max(stack.eventAtMs + 1, Math.floor(tx.nowMs));
    stack.eventAtMs = atMs;
    tx.put(stackEvents, {
      atMs,
      event: {
        StackId: stack.id,
        StackName: stack.name,
        EventId: `${lastArnSegment(stack.id)}-${atMs}`,
        LogicalResourceId: subject.logicalId,
        PhysicalResourceId: subject.id ?? "",
        ResourceType: subject.type,
        Timestamp: atMs / 1000,
        // AWS reports a stack's own statuses here too, though its model lists only some of them.
        ResourceStatus: status as CloudFormation.ResourceStatus,
        ResourceStatusReason: this.shown(reason),
        ClientRequestToken: stack.operation.clientToken,
      },
    });
  }

  /** Notes what a rollback returns to, unless an update that failed has done so. */
  keepStable(): void {
    const { stack } = this;
    if (stack.stable) return;
    stack.stable = { deployment: stack.deployment, outputs: stack.outputs };
    for (const resource of stack.resources.filter(({ isMade }) => isMade)) {
      const { settings, metadata, deletionPolicy, replacePolicy, needs } = resource;
      resource.stable = { settings, metadata, deletionPolicy, replacePolicy, needs };
    }
  }

  forgetStable(): void {
    for (const each of [this.stack, ...this.stack.resources]) if (each.stable) each.stable = undefined;
  }

  /** Writes only the resources that have changed. */
  async save(): Promise<Stack> {
    const { tx, stack, stored } = this;
    const unmatched = new Map(stored?.resources.map((resource) => [resource.token, resource]));
    const changed = stack.resources.filter((resource) => {
      const before = unmatched.get(resource.token);
      unmatched.delete(resource.token);
      return !isDeepStrictEqual(resource, before);
    });
    const touched = [...changed, ...unmatched.values()].map(({ token }) => token);
    if (touched.length === 0 && stored && isDeepStrictEqual(recordOf(stack), recordOf(stored))) return stack;
    // A record can be replaced only once it has been read.
    await tx.getMany(stackResources, touched);
    for (const resource of changed) tx.put(stackResources, resource);
    for (const resource of unmatched.values()) tx.delete(stackResources, resource);
    stack.revision++;
    tx.put(stacks, recordOf(stack));
    return stack;
  }

  private shown(reason: string | undefined): string | undefined {
    // A rollback sends the values of the stable deployment again.
    const { deployment, stable } = this.stack;
    const hidden = [deployment, stable?.deployment ?? []].flat().flatMap(hiddenValues);
    return reason && masked(reason, hidden).slice(0, MOST_REASON_LENGTH);
  }
}

export const openDraft = async (tx: Transaction, record: StackRecord) => new Draft(tx, await withResources(tx, record));

const recordOf = ({ resources: _, ...record }: Stack) => record;

const WORK_NOUNS = { create: "creation", update: "update", delete: "deletion" };

/** To the user, making a replacement is an update. */
function verbOf({ work, replaces }: Resource): "CREATE" | "UPDATE" | "DELETE" {
  if (work?.kind === "delete") return "DELETE";
  return work?.kind === "create" && !replaces ? "CREATE" : "UPDATE";
}
