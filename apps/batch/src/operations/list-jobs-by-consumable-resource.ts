import { type Job, jobArnOf, jobIndexes, jobSpecs, jobs } from "@slipway/batch-state";
import { STATUS_ORDER } from "@slipway/console-api";
import { idsOf } from "@slipway/store";
import { matchesName, passesFilters, readFilteredPage } from "../jobs/filtered-page.ts";
import { startedAtOf } from "../jobs/wire-job.ts";
import type { Operation } from "../operation.ts";
import { requireConsumable } from "../resources/consumables.ts";
import { checkOneOf } from "../resources/input-checks.ts";

/** Newest first. An array is listed as its parent. */
export const listJobsByConsumableResource: Operation<"ListJobsByConsumableResource"> = async (
  request,
  { store, scope },
) => {
  const where = passesFilters<Job>(request.filters, {
    JOB_STATUS: (status, job) => job.status === status,
    JOB_NAME: (pattern, job) => matchesName(pattern, job.name),
  });
  for (const { name, values = [] } of request.filters ?? []) {
    if (name === "JOB_STATUS") for (const status of values) checkOneOf(name, status, STATUS_ORDER);
  }
  const { arn } = await requireConsumable(store, scope, request.consumableResource);
  const listing = { index: jobIndexes.usingConsumable(arn), reverse: true, where };
  const { items, nextToken } = await readFilteredPage(store, jobs, listing, request, 100);
  const specs = await store.getMany(jobSpecs, idsOf(items));
  const summaries = items.map((job) => ({
    jobArn: jobArnOf(job),
    jobQueueArn: job.queueArn,
    jobName: job.name,
    jobDefinitionArn: job.definitionArn,
    shareIdentifier: job.share,
    jobStatus: job.status,
    statusReason: job.statusReason,
    quantity: job.demand.consumables?.find((consumable) => consumable.arn === arn)?.quantity ?? 0,
    createdAt: job.createdAtMs,
    startedAt: startedAtOf(job),
    consumableResourceProperties: specs.find(({ id }) => id === job.id)?.consumableResourceProperties ?? {},
  }));
  return { jobs: summaries, nextToken };
};
