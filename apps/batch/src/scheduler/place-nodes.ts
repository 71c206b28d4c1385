import {
  isMultiNode,
  type Job,
  jobCounters,
  jobs,
  NODE_CONTAINERS,
  nodeId,
  nodeIndexesOf,
  otherNodeIdsOf,
  placeNode,
} from "@slipway/batch-state";
import type { Reader, Transaction } from "@slipway/store";

/** Containers that placed multi-node jobs have or wait for, in every account and region. */
export async function countNodeContainers(reader: Reader): Promise<number> {
  return (await reader.counters(jobCounters.host)).get(NODE_CONTAINERS) ?? 0;
}

/** The host's room for multi-node jobs during one pass. Main nodes that filled it would wait for ever for their others. */
export class NodeRoom {
  private readonly reader: Reader;
  private readonly maxContainers: number;
  /** Read when the first multi-node job needs it. */
  private taken: number | undefined;

  constructor(reader: Reader, maxContainers: number) {
    this.reader = reader;
    this.maxContainers = maxContainers;
  }

  /** Takes room for the job's nodes, or gives the reason why they cannot start. */
  async take(job: Job): Promise<"live-nodes" | "full-host" | undefined> {
    if (!job.nodes) return undefined;
    if (await hasLiveNodes(this.reader, job)) return "live-nodes";
    this.taken ??= await countNodeContainers(this.reader);
    if (this.taken > 0 && this.taken + job.nodes.containers > this.maxContainers) return "full-host";
    this.taken += job.nodes.containers;
    return undefined;
  }
}

/** A retry waits until the nodes of the attempt before it have stopped. */
export async function hasLiveNodes(reader: Reader, job: Job): Promise<boolean> {
  if (!job.nodes || job.attempts.length === 0) return false;
  const counts = await reader.counters(jobCounters.children(job.id));
  return counts.has("STARTING") || counts.has("RUNNING");
}

/** Places the other nodes in the commit that places their job, so that all have room or none has. */
export async function placeOtherNodes(tx: Transaction, placed: Job): Promise<void> {
  if (!isMultiNode(placed)) return;
  const earlier = new Map((await tx.getMany(jobs, otherNodeIdsOf(placed))).map((node) => [node.id, node]));
  for (const index of nodeIndexesOf(placed.nodes)) {
    if (index !== placed.nodes.main) tx.put(jobs, placeNode(placed, index, earlier.get(nodeId(placed.id, index))));
  }
}
