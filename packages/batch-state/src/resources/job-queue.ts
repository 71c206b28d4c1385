import { type Batch, type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { defineCollection, type Reader } from "@slipway/store";
import { PROVISION_QUEUE } from "../queues.ts";
import { computeEnvironments } from "./compute-environment.ts";
import { finderOf, wakeScheduler } from "./named-kind.ts";
import { type Having, recordSchema } from "./record-schema.ts";

const ALWAYS = ["status", "jobStateTimeLimitActions", "tags"] as const;

/** `computeEnvironmentOrder` holds ARNs, in the sequence that the client gave. `environmentArnsOf` sorts it. */
export type JobQueue = Having<Batch.JobQueueDetail, (typeof ALWAYS)[number]>;

/** By name. */
export const jobQueuesIndex = (scope: Scope) => `job-queues:${scopeKey(scope)}`;

/** The queues that refer to an environment or a scheduling policy. */
export const jobQueuesUsingIndex = (arn: string) => `job-queues-using:${arn}`;

export const jobQueues = defineCollection<JobQueue>({
  name: "job-queue",
  isReadOften: true,
  schema: recordSchema("JobQueueDetail", ALWAYS),
  idOf: (queue) => queue.jobQueueArn,
  indexes: ({ jobQueueArn, computeEnvironmentOrder, serviceEnvironmentOrder = [], schedulingPolicyArn }) => [
    { index: jobQueuesIndex(scopeOfArn(jobQueueArn)) },
    ...computeEnvironmentOrder.map(({ computeEnvironment }) => ({ index: jobQueuesUsingIndex(computeEnvironment) })),
    ...serviceEnvironmentOrder.map(({ serviceEnvironment }) => ({ index: jobQueuesUsingIndex(serviceEnvironment) })),
    ...(schedulingPolicyArn ? [{ index: jobQueuesUsingIndex(schedulingPolicyArn) }] : []),
  ],
  wakes: ({ jobQueueArn, status }) => [
    wakeScheduler(jobQueueArn),
    ...(status === "DELETING" ? [{ queue: PROVISION_QUEUE, id: jobQueueArn }] : []),
  ],
});

export const findJobQueue = finderOf("job-queue", jobQueues);

/** In the order in which jobs try them. */
export function environmentArnsOf({ computeEnvironmentOrder }: JobQueue): string[] {
  return computeEnvironmentOrder
    .toSorted((a, b) => a.order - b.order)
    .map(({ computeEnvironment }) => computeEnvironment);
}

export const environmentsOf = (reader: Reader, queue: JobQueue) =>
  reader.getMany(computeEnvironments, environmentArnsOf(queue));
