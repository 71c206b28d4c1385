// A multi-node job's own attempt is its main node, so it starts, ends, times out and retries as any job does.
// Each other node is a job record that follows it.
import { LAUNCH_LEASE_MS } from "./attempt-transitions.ts";
import type { Job, Stop } from "./job.ts";
import { clusterArnOfTask, nextTaskArnOf, nodeId } from "./job-ids.ts";
import { type MultiNodeJob, positionOf, sizeOfNode } from "./node-layout.ts";
import { endsAttempt, finish, requestStop } from "./waiting-transitions.ts";

const MAIN_NODE_ENDED: Stop = { cause: "main-node", reason: "Main node ended" };

/** The job as one of its nodes. That is all there is of the main node, and of the others until they are placed. */
export function asNode(parent: MultiNodeJob, index: number): Job {
  const { nodes, ...job } = parent;
  const node = {
    ...job,
    id: nodeId(parent.id, index),
    node: positionOf(parent, index),
    demand: { platform: parent.demand.platform, ...sizeOfNode(nodes, index) },
  };
  return index === nodes.main ? node : { ...node, attempts: [], placement: undefined };
}

/** A node of an attempt that has just been placed. A retry runs every node again, and each keeps its `earlier` attempts. */
export function placeNode(parent: MultiNodeJob, index: number, earlier: Job | undefined): Job {
  const node = { ...asNode(parent, index), attempts: earlier?.attempts ?? [] };
  const { environmentArn = "", taskArn = "" } = parent.placement ?? {};
  return {
    ...node,
    timeoutSeconds: undefined,
    awaited: undefined,
    watchers: undefined,
    placement: { environmentArn, taskArn: nextTaskArnOf(node, clusterArnOfTask(taskArn)), awaitsMain: true },
  };
}

/** Lets a node launch once the main node has an address, and stops it when the job's attempt is over. */
export function followMain(node: Job, parent: Job | undefined, nowMs: number): Job {
  const { placement } = node;
  if (!placement) return node;
  const stop = node.stop ?? stopFrom(parent);
  if (!placement.awaitsMain) return stop ? requestStop(node, stop, nowMs) : node;
  if (stop) return finish({ ...node, stop }, "FAILED", stop.reason, nowMs);
  const mainAddress = parent?.placement?.network?.privateIpv4Address;
  if (mainAddress === undefined) return node;
  const launching = { awaitsMain: undefined, mainAddress, leaseExpiresAtMs: nowMs + LAUNCH_LEASE_MS };
  return { ...node, placement: { ...placement, ...launching } };
}

function stopFrom(parent: Job | undefined): Stop | undefined {
  if (endsAttempt(parent?.stop)) return parent?.stop;
  return parent?.placement ? undefined : MAIN_NODE_ENDED;
}
