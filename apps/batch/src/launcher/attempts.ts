import { AwsError, type Ecs, scopeOfArn } from "@slipway/aws-protocol";
import {
  applyLiveTask,
  applyTask,
  computeEnvironments,
  deadlineOf,
  finish,
  JOB_INTERRUPTED,
  type Job,
  jobIdOfStartedBy,
  jobSpecs,
  jobs,
  lostTask,
  type Placement,
  renewLaunchLease,
  rootIdOf,
  specOf,
  stopIfOverdue,
  type TaskReport,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/ecs-state";
import type { NextLook } from "@slipway/queues";
import type { Transaction } from "@slipway/store";
import type { OperationContext } from "../operation.ts";
import { describeTask, reportOf, stopTask } from "./ecs-tasks.ts";
import { TaskDefinitions } from "./task-definitions.ts";
import { hasOwnNetwork, type Launch, runTaskRequestFor, taskDefinitionFor } from "./task-request.ts";

const NO_LONGER_WANTED = "The job has moved on from this attempt";

/** Keeps each job's attempt and its ECS task in step, through ECS's public API alone. */
export class Attempts {
  private readonly context: OperationContext;
  private readonly definitions: TaskDefinitions;

  constructor(context: OperationContext) {
    this.context = context;
    this.definitions = new TaskDefinitions(context);
  }

  /** Launches the attempt if need be, and stops it if it is unwanted or out of time. */
  async look(seen: Job, placement: Placement): Promise<NextLook> {
    const { store, ecs, settings } = this.context;
    const task = await this.findOrLaunch(seen, placement).catch(async (error) => {
      await store.update(jobs, seen.id, renewLaunchLease);
      throw error;
    });
    if (!task) return undefined;

    const job = await store.transact(async (tx) => {
      const next = await takeReport(tx, seen.id, reportOf(task), settings.timeScale);
      return next && tx.put(jobs, stopIfOverdue(next, settings.timeScale, tx.nowMs));
    });
    if (job && !job.stop) return deadlineOf(job, settings.timeScale);
    await stopTask(ecs, task, job?.stop?.reason ?? NO_LONGER_WANTED);
    return undefined;
  }

  /** Takes in a change to a task that Batch started. */
  async sync(taskArn: string): Promise<NextLook> {
    const { ecs } = this.context;
    const task = await describeTask(ecs, taskArn);
    const jobId = jobIdOfStartedBy(task?.startedBy);
    if (!task || jobId === undefined) return undefined;
    const job = await this.report(jobId, reportOf(task));
    // A RunTask can land after its job has given up on it.
    if (!job) await stopTask(ecs, task, NO_LONGER_WANTED);
    return undefined;
  }

  /** Nothing if the attempt ended here for want of a task. */
  private async findOrLaunch(job: Job, placement: Placement): Promise<Ecs.Task | undefined> {
    const { store, ecs } = this.context;
    const { taskArn } = placement;
    const [spec, generation] = await Promise.all([store.get(jobSpecs, rootIdOf(job.id)), readGeneration(store)]);
    const wasLaunched = placement.leaseExpiresAtMs === undefined;
    const reasonNotTo = job.stop?.reason ?? (job.generation < generation ? JOB_INTERRUPTED : undefined);
    if (spec && !wasLaunched && reasonNotTo === undefined)
      return this.launch({ job, placement, spec: specOf(job, spec) });

    const task = await describeTask(ecs, taskArn);
    if (task) return task;
    if (wasLaunched) await this.report(job.id, lostTask(placement));
    else await this.failUnlaunched(job.id, taskArn, reasonNotTo);
    return undefined;
  }

  private async launch(launch: Launch): Promise<Ecs.Task | undefined> {
    const { store, ecs } = this.context;
    const { job, placement, spec } = launch;
    const scope = scopeOfArn(job.queueArn);
    const environment = hasOwnNetwork(job, spec)
      ? await store.get(computeEnvironments, placement.environmentArn)
      : undefined;
    try {
      const { tasks = [], failures = [] } = await this.definitions.withArn(scope, taskDefinitionFor(job, spec), (arn) =>
        ecs(scope, "RunTask", runTaskRequestFor(launch, arn, environment)),
      );
      if (tasks[0]) return tasks[0];
      await this.report(job.id, lostTask(placement, `ECS could not place the task: ${failures[0]?.reason}`));
      return undefined;
    } catch (error) {
      if (!(error instanceof AwsError) || error.status >= 500) throw error;
      // An earlier try may have made the task, from a request that has since changed.
      const task = await describeTask(ecs, placement.taskArn);
      if (!task) await this.failUnlaunched(job.id, placement.taskArn, error.message);
      return task;
    }
  }

  /** No attempt was made, and a retry would fare no better. */
  private async failUnlaunched(jobId: string, taskArn: string, reason: string | undefined): Promise<void> {
    await this.context.store.update(jobs, jobId, (job, nowMs) => {
      const isUnlaunched = job.placement?.taskArn === taskArn && job.placement.leaseExpiresAtMs !== undefined;
      return isUnlaunched ? finish(job, "FAILED", reason, nowMs) : job;
    });
  }

  private report(jobId: string, report: TaskReport): Promise<Job | undefined> {
    const { store, settings } = this.context;
    return store.transact((tx) => takeReport(tx, jobId, report, settings.timeScale));
  }
}

/** Changes a job whose current attempt is still the reported task's. Gives nothing if it is not. */
async function takeReport(
  tx: Transaction,
  jobId: string,
  report: TaskReport,
  timeScale: number,
): Promise<Job | undefined> {
  const { nowMs } = tx;
  const [job, ending] = await Promise.all([
    tx.get(jobs, jobId),
    report.isStopped && Promise.all([tx.get(jobSpecs, rootIdOf(jobId)), readGeneration(tx)]),
  ]);
  if (job?.placement?.taskArn !== report.taskArn) return undefined;
  if (!ending) return tx.put(jobs, applyLiveTask(job, report, nowMs));
  const [spec, generation] = ending;
  return spec && tx.put(jobs, applyTask(job, report, { spec, generation, nowMs, timeScale }));
}
