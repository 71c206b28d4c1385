import type { Batch, Scope } from "@slipway/aws-protocol";
import { isMultiNode, type Job, jobIndexes, jobs, resolveArn } from "@slipway/batch-state";
import type { Reader } from "@slipway/store";
import { type FilteredListing, readFilteredPage } from "../jobs/filtered-page.ts";
import { countChildren, findJob } from "../jobs/find-job.ts";
import { filteredListing } from "../jobs/job-filters.ts";
import { readNodePage } from "../jobs/list-nodes.ts";
import { toJobSummary } from "../jobs/wire-job.ts";
import type { Operation } from "../operation.ts";
import { checkCount, demand } from "../resources/input-checks.ts";

export const listJobs: Operation<"ListJobs"> = async (request, { store, scope }) => {
  const { jobQueue, arrayJobId, multiNodeJobId, filters = [] } = request;
  demand(!(arrayJobId && multiNodeJobId), "Array job id and multinode job id cannot both be set.");
  demand(jobQueue || arrayJobId || multiNodeJobId, "Job queue name is required.");
  demand(!(jobQueue && (arrayJobId || multiNodeJobId)), "Job queue and array or multinode job id cannot both be set.");
  checkCount("filters", filters, 1);
  const { items = [], nextToken } = (await readJobPage(store, scope, request)) ?? {};
  const summaries = items.map(async (job) => {
    const summary = toJobSummary(job, await countChildren(store, job), store.nowMs());
    // AWS leaves the definition out here, so a client must not come to rely on it.
    return job.status === "RUNNABLE" && filters.length === 0 ? { ...summary, jobDefinition: undefined } : summary;
  });
  return { jobSummaryList: await Promise.all(summaries), nextToken };
};

/** Nothing for a queue or parent that is unknown, which AWS answers with an empty list. */
async function readJobPage(reader: Reader, scope: Scope, request: Batch.ListJobsRequest) {
  if (request.multiNodeJobId) {
    const parent = await findJob(reader, scope, request.multiNodeJobId);
    return parent && isMultiNode(parent) ? readNodePage(reader, parent, request) : undefined;
  }
  const listing = await listingFor(reader, scope, request);
  return listing && readFilteredPage(reader, jobs, listing, request, request.filters?.length ? 100 : 1000);
}

async function listingFor(
  reader: Reader,
  scope: Scope,
  request: Batch.ListJobsRequest,
): Promise<FilteredListing<Job> | undefined> {
  const { jobQueue, arrayJobId, jobStatus, filters: [filter] = [] } = request;
  const status = jobStatus ?? "RUNNING";
  // A job can move on between the read of the index and the read of its record.
  const where = (job: Job) => job.status === status;
  if (arrayJobId) {
    const parent = await findJob(reader, scope, arrayJobId);
    return parent && { index: jobIndexes.childrenByStatus(parent.id, status), where };
  }
  const queueArn = jobQueue && resolveArn("job-queue", scope, jobQueue);
  if (!queueArn) return undefined;
  return filter
    ? filteredListing(queueArn, filter, jobStatus)
    : { index: jobIndexes.inQueueByStatus(queueArn, status), where };
}
