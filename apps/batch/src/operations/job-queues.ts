import {
  findJobQueue,
  jobIndexes,
  jobQueues,
  jobQueuesIndex,
  quotaShares,
  quotaSharesIndex,
} from "@slipway/batch-state";
import type { Operation } from "../operation.ts";
import { createOnce, putNew } from "../resources/create-once.ts";
import { deleteEmptyQueue, newJobQueue, updatedJobQueue } from "../resources/job-queue.ts";
import { namedArns, readPage } from "../resources/listing.ts";
import { doesNotExist, stillEnabled } from "../resources/preconditions.ts";

export const createJobQueue: Operation<"CreateJobQueue"> = async (input, context) => {
  const jobQueueArn = await createOnce(context, input, async (tx) =>
    putNew(tx, jobQueues, await newJobQueue(tx, context.scope, input)),
  );
  return { jobQueueName: input.jobQueueName, jobQueueArn };
};

export const describeJobQueues: Operation<"DescribeJobQueues"> = async (input, { store, scope }) => {
  const arns = namedArns("job-queue", scope, input.jobQueues);
  const listing = { collection: jobQueues, index: jobQueuesIndex(scope), arns };
  const { items, nextToken } = await readPage(store, listing, input);
  return { jobQueues: items, nextToken };
};

export const updateJobQueue: Operation<"UpdateJobQueue"> = ({ jobQueue, ...settings }, { store, scope }) =>
  store.transact(async (tx) => {
    const current = await findJobQueue(tx, scope, jobQueue);
    if (!current) throw doesNotExist("job-queue", scope, jobQueue);
    tx.put(jobQueues, await updatedJobQueue(tx, scope, current, settings));
    return { jobQueueName: current.jobQueueName, jobQueueArn: current.jobQueueArn };
  });

export const deleteJobQueue: Operation<"DeleteJobQueue"> = async ({ jobQueue }, { store, scope }) => {
  await store.transact(async (tx) => {
    const queue = await findJobQueue(tx, scope, jobQueue);
    if (!queue) return;
    if (queue.state === "ENABLED") throw stillEnabled("job queue");
    const shares = quotaSharesIndex(queue.jobQueueArn);
    if ((await tx.guardedSize(shares)) > 0)
      for (const share of await tx.all(quotaShares, shares)) tx.delete(quotaShares, share);
    const unfinished = await tx.guardedSize(jobIndexes.unfinishedInQueue(queue.jobQueueArn));
    // `drainQueue` terminates the jobs of a DELETING queue, and then deletes it.
    if (unfinished > 0) tx.put(jobQueues, { ...queue, status: "DELETING", statusReason: undefined });
    else deleteEmptyQueue(tx, queue);
  });
  return {};
};
