import { AwsError, type Caller } from "@slipway/aws-protocol";
import { jobs, requestStop, type Stop } from "@slipway/batch-state";
import { findRecordOf } from "../jobs/find-job.ts";
import type { Operation, OperationContext } from "../operation.ts";
import { checkStopRequest } from "../resources/input-checks.ts";

type Context = OperationContext & Caller;

export const cancelJob: Operation<"CancelJob"> = ({ jobId, reason }, context) =>
  stopOne(jobId, { cause: "cancel", reason }, context);

export const terminateJob: Operation<"TerminateJob"> = ({ jobId, reason }, context) =>
  stopOne(jobId, { cause: "terminate", reason }, context);

export const cancelJobs: Operation<"CancelJobs"> = ({ jobs, reason }, context) =>
  stopMany(jobs, { cause: "cancel", reason }, context);

export const terminateJobs: Operation<"TerminateJobs"> = ({ jobs, reason }, context) =>
  stopMany(jobs, { cause: "terminate", reason }, context);

/** The job's own look stops its task, so a crash after this commit loses nothing. An unknown job is no error. */
function stopOne(reference: string, stop: Stop, { store, scope }: Context): Promise<Record<string, never>> {
  checkStopRequest([reference], stop.reason);
  return store.transact(async (tx) => {
    const job = await findRecordOf(tx, scope, reference);
    if (job) tx.put(jobs, requestStop(job, stop, tx.nowMs));
    return {};
  });
}

async function stopMany(references: string[], stop: Stop, context: Context) {
  checkStopRequest(references, stop.reason);
  const outcomes = await Promise.all(
    references.map((job) =>
      stopOne(job, stop, context).then(
        () => ({ job, error: undefined }),
        (error: unknown) => (error instanceof AwsError ? { job, error } : Promise.reject(error)),
      ),
    ),
  );
  return {
    successful: outcomes.filter(({ error }) => !error).map(({ job }) => job),
    errors: outcomes.flatMap(({ job, error }) => (error ? { job, code: error.code, message: error.message } : [])),
  };
}
