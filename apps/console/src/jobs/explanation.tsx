import type { Batch } from "@slipway/aws-protocol";
import type { Why } from "../data/api.ts";
import { shortId } from "../data/format.ts";
import { linkTo } from "../data/place.ts";
import { lookOf } from "../ui/status.tsx";

const JOB_ID = /\(([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?:[:#]\d+)?)\)/;

/** The sentence of `slipway why`, without the job's own id, and with links to the other jobs that it names. */
export function Explanation({ job, sentence, relatedJobIds }: Why & { job: Batch.JobDetail }) {
  const parts = sentence.replace(` (${job.jobId})`, "").split(JOB_ID);
  return (
    <p class={`note ${lookOf(job.status).tone}`}>
      {parts.map((part, i) => {
        if (i % 2 === 0) return part;
        return (
          <span key={i}>
            ({relatedJobIds.includes(part) ? <a href={linkTo(["jobs", part])}>{shortId(part)}</a> : part})
          </span>
        );
      })}
    </p>
  );
}
