import { jobArnOf, jobSchema, jobSpecs, rootIdOf } from "@slipway/batch-state";
import { describeEventsOf } from "@slipway/service";
import { countChildren } from "./find-job.ts";
import { toJobDetail } from "./wire-job.ts";

export const describeEvent = describeEventsOf(jobSchema, async (job, store, atMs) => {
  const spec = await store.get(jobSpecs, rootIdOf(job.id));
  return (
    spec && {
      source: "aws.batch",
      detailType: "Batch Job State Change",
      resources: [jobArnOf(job)],
      subject: job.id,
      detail: toJobDetail(job, spec, await countChildren(store, job), atMs),
    }
  );
});
