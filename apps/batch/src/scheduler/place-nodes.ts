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

/** Main nodes that filled the host between them would wait for ever for their other nodes. */
export function fitsOnHost({ nodes }: Job, nodeContainers: number, maxContainers: number): boolean {
  return !nodes || nodeContainers === 0 || nodeContainers + nodes.containers <= maxContainers;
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
