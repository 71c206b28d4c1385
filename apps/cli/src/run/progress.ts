import { AwsError, type Batch, lastArnSegment } from "@slipway/aws-protocol";
import { z } from "zod";
import type { Connection } from "../client/connection.ts";
import { progressBar } from "../terminal/status-line.ts";

const pullsSchema = z.object({
  pulls: z.array(
    z.object({
      image: z.string(),
      taskIds: z.array(z.string()),
      currentBytes: z.number().default(0),
      totalBytes: z.number().default(0),
    }),
  ),
});

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

export function arrayProgress({ size = 0, statusSummary = {} }: Batch.ArrayPropertiesDetail): string {
  const { SUCCEEDED = 0, FAILED = 0, RUNNING = 0 } = statusSummary;
  const done = SUCCEEDED + FAILED;
  return `${progressBar(done, size)} ${done}/${size} done, ${FAILED} failed, ${RUNNING} running`;
}

/** Nothing unless the job's image is being pulled, and its size is known. */
export async function pullProgress(slipway: Connection, { container }: Batch.JobDetail): Promise<string | undefined> {
  const answer = await slipway.admin("GET", "ecs-runtime/pulls", pullsSchema).catch((error) => {
    // The job matters more than its progress.
    if (!(error instanceof AwsError)) throw error;
  });
  const taskId = lastArnSegment(container?.taskArn ?? "");
  const pull = answer?.pulls.find(({ image, taskIds }) => taskIds.includes(taskId) || image === container?.image);
  if (!pull?.totalBytes) return undefined;
  const { image, currentBytes, totalBytes } = pull;
  return `Pulling ${image} ${progressBar(currentBytes, totalBytes)} ${megabytes(currentBytes)}/${megabytes(totalBytes)} MB`;
}
