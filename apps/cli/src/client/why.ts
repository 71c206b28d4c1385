import { parseArn } from "@slipway/aws-protocol";
import { z } from "zod";
import { type Connection, pathSegment } from "./connection.ts";

const whySchema = z.looseObject({
  jobId: z.string(),
  status: z.string(),
  cause: z.string(),
  sentence: z.string(),
  relatedJobIds: z.array(z.string()),
});

export const JOB_HELP = "a job's id, its ARN or its name (the newest of that name); NAME:3 is an array's child";

/** It also resolves a name to a job's id. */
export function askWhy(slipway: Connection, job: string) {
  return slipway.admin("GET", `batch/why/${pathSegment(job)}`, whySchema);
}

const executionWhySchema = z.looseObject({ executionArn: z.string(), status: z.string(), sentence: z.string() });

/** A job comes before an execution of the same name. */
export async function askWhyOfJobOrExecution(slipway: Connection, subject: string) {
  const ofExecution = () =>
    slipway.admin("GET", `states/why?${new URLSearchParams({ execution: subject })}`, executionWhySchema);
  if (parseArn(subject)?.service === "states") return ofExecution();
  return askWhy(slipway, subject).catch((error) => ofExecution().catch(() => Promise.reject(error)));
}
