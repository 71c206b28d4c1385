import { type Batch, batchErrors, type Scope } from "@slipway/aws-protocol";
import {
  arrayIndexOf,
  countWaitingJobs,
  environmentsOf,
  findActiveJobDefinition,
  findJobQueue,
  type Job,
  jobArnOf,
  jobSpecs,
  jobs,
  rootIdOf,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/ecs-state";
import type { Transaction } from "@slipway/store";
import { checkOwnLimits, checkQueueAccepts, checkSubmission, type OwnLimits } from "../jobs/check-submission.ts";
import { demandOf } from "../jobs/demand.ts";
import { dependOn } from "../jobs/dependencies.ts";
import { findJob, jobIdOf } from "../jobs/find-job.ts";
import { resolveSpec } from "../jobs/resolve-spec.ts";
import type { Operation } from "../operation.ts";
import { hashOfCall } from "../resources/create-once.ts";
import { demand } from "../resources/input-checks.ts";

/** Only records the job. The scheduler hears of it from the same commit. */
export const submitJob: Operation<"SubmitJob"> = async (request, { store, settings, scope, invocationId }) => {
  checkSubmission(request);
  // SubmitJob has no client token, so an SDK that retries after a lost answer would otherwise run the job twice.
  const callHash = hashOfCall({ scope, invocationId }, request);
  const id = callHash ? asUuid(callHash) : store.newId();
  const order = store.nextOrder();
  const job = await store.transact(
    async (tx) => (await tx.get(jobs, id)) ?? accept(tx, scope, request, { id, order }, settings),
  );
  return { jobArn: jobArnOf(job), jobName: job.name, jobId: job.id };
};

function asUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

async function accept(
  tx: Transaction,
  scope: Scope,
  request: Batch.SubmitJobRequest,
  identity: Pick<Job, "id" | "order">,
  limits: OwnLimits,
): Promise<Job> {
  const [definition, queue, generation, waiting] = await Promise.all([
    findActiveJobDefinition(tx, scope, request.jobDefinition),
    findJobQueue(tx, scope, request.jobQueue),
    readGeneration(tx),
    countWaitingJobs(tx),
  ]);
  if (!queue) throw batchErrors.client(`JobQueue ${request.jobQueue} not found.`);
  const { nodes, ...spec } = resolveSpec(identity.id, definition, request);
  checkQueueAccepts(queue, await environmentsOf(tx, queue), definition, request);
  const size = request.arrayProperties?.size;
  checkOwnLimits({ jobs: size ?? 1, containers: nodes?.containers ?? 0 }, waiting, limits);
  const job: Job = {
    ...identity,
    name: request.jobName,
    queueArn: queue.jobQueueArn,
    definitionArn: definition.jobDefinitionArn,
    generation,
    demand: await demandOf(tx, scope, spec, nodes),
    nodes,
    share: request.shareIdentifier || undefined,
    priority: queue.schedulingPolicyArn
      ? (request.schedulingPriorityOverride ?? definition.schedulingPriority)
      : undefined,
    timeoutSeconds: request.timeout?.attemptDurationSeconds ?? definition.timeout?.attemptDurationSeconds,
    status: "SUBMITTED",
    createdAtMs: Math.floor(Number(identity.order) / 1000),
    waitingFor: [],
    attempts: [],
    array: size ? { size, created: 0, sequential: false, pairedWith: [] } : undefined,
  };
  tx.put(jobSpecs, spec);
  return tx.put(jobs, await withDependencies(tx, scope, job, spec.dependsOn));
}

async function withDependencies(
  tx: Transaction,
  scope: Scope,
  submitted: Job,
  dependsOn: Batch.JobDependency[],
): Promise<Job> {
  let job = submitted;
  for (const { jobId: reference, type } of dependsOn) {
    const { array } = job;
    if (!reference) {
      job = { ...job, array: array && { ...array, sequential: true } };
      continue;
    }
    const id = jobIdOf(scope, reference) ?? reference;
    const root = await findJob(tx, scope, rootIdOf(id));
    const exists = root && (id === root.id || (arrayIndexOf(id) ?? Infinity) < (root.array?.size ?? 0));
    if (!exists) throw batchErrors.client(`Dependent job ${reference} not found.`);
    if (array && type === "N_TO_N") {
      demand(
        id === root.id && root.array?.size === array.size,
        "An N_TO_N dependency must be on an array job of the same size.",
      );
      job = { ...job, array: { ...array, pairedWith: [...new Set([...array.pairedWith, id])] } };
    } else {
      job = await dependOn(tx, job, id);
    }
  }
  return job;
}
