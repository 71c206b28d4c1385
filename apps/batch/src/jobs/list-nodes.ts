import { type Batch, batchErrors, decodePageToken, encodePageToken } from "@slipway/aws-protocol";
import { asNode, type Job, jobs, type MultiNodeJob, nodeId, nodeIndexesOf, otherNodeIdsOf } from "@slipway/batch-state";
import type { Reader } from "@slipway/store";
import { checkAtLeast } from "../resources/input-checks.ts";

/** In order of index. A job has at most 1,000 nodes, so they need no index of their own. */
export async function readNodePage(
  reader: Reader,
  parent: MultiNodeJob,
  { jobStatus = "RUNNING", maxResults = Infinity, nextToken }: Batch.ListJobsRequest,
): Promise<{ items: Job[]; nextToken?: string }> {
  checkAtLeast("maxResults", maxResults, 1);
  const listing = `nodes ${parent.id} ${jobStatus}`;
  const from = Number(decodePageToken(listing, nextToken, batchErrors.badToken) ?? 0);
  const stored = new Map((await reader.getMany(jobs, otherNodeIdsOf(parent))).map((node) => [node.id, node]));
  const matching = nodeIndexesOf(parent.nodes)
    .slice(from)
    .map((index) => stored.get(nodeId(parent.id, index)) ?? asNode(parent, index))
    .filter(({ status }) => status === jobStatus);
  const next = matching[maxResults]?.node?.index;
  return { items: matching.slice(0, maxResults), nextToken: encodePageToken(listing, next?.toString()) };
}
