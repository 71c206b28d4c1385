import { AwsError, type Client, type Ecs, scopeOfArn } from "@slipway/aws-protocol";
import { type AttemptReport, clusterArnOfTask, computeEnvironments } from "@slipway/batch-state";
import type { Store, Watcher } from "@slipway/store";
import type { Executor, Launch } from "../executor.ts";
import { TaskDefinitions } from "./task-definitions.ts";
import { reportOf } from "./task-report.ts";
import { hasOwnNetwork, runTaskRequestFor, taskDefinitionFor } from "./task-request.ts";

/** DescribeTasks's limit. */
const TASKS_PER_CALL = 100;

/** Runs each attempt as an ECS task, through ECS's API alone. */
export class EcsExecutor implements Executor {
  private readonly store: Store;
  private readonly ecs: Client<Ecs.Operations>;
  private readonly definitions: TaskDefinitions;

  constructor(store: Store, ecs: Client<Ecs.Operations>) {
    this.store = store;
    this.ecs = ecs;
    this.definitions = new TaskDefinitions({ store, ecs });
  }

  async launch(launch: Launch, watcher: Watcher): Promise<AttemptReport | { refusal: string }> {
    const { job, placement, spec } = launch;
    const { taskArn, environmentArn } = placement;
    const scope = scopeOfArn(job.queueArn);
    const environment = hasOwnNetwork(job, spec)
      ? await this.store.get(computeEnvironments, environmentArn)
      : undefined;
    try {
      const { tasks = [], failures = [] } = await this.definitions.withArn(scope, taskDefinitionFor(job, spec), (arn) =>
        this.ecs(scope, "RunTask", runTaskRequestFor(launch, arn, environment), { watchers: [watcher] }),
      );
      if (tasks[0]) return reportOf(tasks[0]);
      const reason = `ECS could not place the task: ${failures[0]?.reason}`;
      return { taskArn, containers: [], end: { cause: "other", reason } };
    } catch (error) {
      if (!(error instanceof AwsError) || error.status >= 500) throw error;
      // An earlier try may have made the task, from a request that has since changed.
      return (await this.describe(taskArn)) ?? { refusal: error.message };
    }
  }

  async describe(taskArn: string): Promise<AttemptReport | undefined> {
    return (await this.describeIn(clusterArnOfTask(taskArn), [taskArn]))[0];
  }

  async describeMany(taskArns: string[]): Promise<AttemptReport[]> {
    const reports: AttemptReport[] = [];
    for (const cluster of new Set(taskArns.map(clusterArnOfTask))) {
      const left = taskArns.filter((arn) => clusterArnOfTask(arn) === cluster);
      while (left.length > 0) reports.push(...(await this.describeReadable(cluster, left.splice(0, TASKS_PER_CALL))));
    }
    return reports;
  }

  async stop(taskArn: string, reason: string): Promise<void> {
    const request = { cluster: clusterArnOfTask(taskArn), task: taskArn, reason: reason.slice(0, 255) };
    await this.ecs(scopeOfArn(taskArn), "StopTask", request);
  }

  /** One damaged task fails a whole call with 500. An ECS that is away gives 503. */
  private async describeReadable(cluster: string, taskArns: string[]): Promise<AttemptReport[]> {
    try {
      return await this.describeIn(cluster, taskArns);
    } catch (error) {
      if (!(error instanceof AwsError && error.status === 500)) throw error;
      if (taskArns.length === 1) return [];
      return (await Promise.all(taskArns.map((arn) => this.describeReadable(cluster, [arn])))).flat();
    }
  }

  private async describeIn(cluster: string, taskArns: string[]): Promise<AttemptReport[]> {
    try {
      const { tasks = [] } = await this.ecs(scopeOfArn(cluster), "DescribeTasks", { cluster, tasks: taskArns });
      return tasks.map(reportOf);
    } catch (error) {
      if (error instanceof AwsError && error.code === "ClusterNotFoundException") return [];
      throw error;
    }
  }
}
