import { batchService, createClient, type Ecs, lastArnSegment, scopeOfArn } from "@slipway/aws-protocol";
import { jobIdOfTask, rootIdOf } from "@slipway/batch-state";
import type { ObservedState } from "@slipway/drivers";
import {
  beginStop,
  containerInstanceArnOf,
  INTERRUPTED_STOP_CODE,
  SPOT_STOP_CODE,
  type Task,
  taskIndexes,
  tasks,
} from "@slipway/ecs-state";
import { FaultList } from "@slipway/faults";
import type { AppContext } from "@slipway/service";

const NO_FARGATE_CAPACITY =
  "Capacity is unavailable at this time. Please try again later or in a different availability zone";

/** The Spot interruptions, failed pulls and failed placements that a user has asked for. */
export class TaskFaults {
  private readonly context: Pick<AppContext, "store" | "gateway">;
  readonly list = new FaultList(() => this.interruptRunning());

  constructor(context: Pick<AppContext, "store" | "gateway">) {
    this.context = context;
  }

  /** What RunTask reports in place of each task, if a fault strikes. */
  placementFailure(clusterArn: string, request: Ecs.RunTaskRequest): Ecs.Failure | undefined {
    const definition = lastArnSegment(request.taskDefinition);
    const names = [lastArnSegment(clusterArn), definition, definition.replace(/:\d+$/, "")];
    if (!this.list.strike(["placement"], names)) return undefined;
    const providers = request.capacityProviderStrategy?.map(({ capacityProvider }) => capacityProvider) ?? [];
    return [request.launchType, ...providers].some((name) => name?.startsWith("FARGATE"))
      ? { reason: NO_FARGATE_CAPACITY }
      : { arn: containerInstanceArnOf(clusterArn), reason: "RESOURCE:MEMORY" };
  }

  /** Why the image cannot be pulled, if a fault strikes. It does so even if the image is present. */
  async pullFailure(task: Task, image: string): Promise<string | undefined> {
    if (!this.list.isArmed("pull")) return undefined;
    const fault = this.list.strike(["pull"], [image, ...(await this.namesOf(task))]);
    return fault && (fault.message ?? "not found");
  }

  /** Comes before a container's state is recorded, so that even a command that has already ended is struck. */
  async beforeRecording(task: Task, { status }: ObservedState): Promise<void> {
    if (status === "running" || status === "exited") await this.interrupt(task);
  }

  private async interruptRunning(): Promise<void> {
    if (!this.list.isArmed("spot")) return;
    for await (const page of this.context.store.pages(tasks, taskIndexes.live)) {
      for (const task of page) if (task.lastStatus === "RUNNING") await this.interrupt(task);
      if (!this.list.isArmed("spot")) return;
    }
  }

  private async interrupt(task: Task): Promise<void> {
    if (!this.list.isArmed("spot") || task.desiredStatus === "STOPPED") return;
    const fault = this.list.strike(
      ["spot"],
      [...task.containers.map(({ image }) => image), ...(await this.namesOf(task))],
    );
    if (!fault) return;
    const isStruck = await this.context.store.transact(async (tx) => {
      const current = await tx.get(tasks, task.id);
      return current?.desiredStatus === "RUNNING" && tx.put(tasks, reclaim(current, tx.nowMs));
    });
    if (!isStruck) fault.hits--;
  }

  private async namesOf({ id, clusterArn, taskDefinitionArn, serviceArn = "", watchers }: Task) {
    const [cluster, definition, service] = [clusterArn, taskDefinitionArn, serviceArn].map(lastArnSegment);
    const names = [id, cluster, definition, definition?.replace(/:\d+$/, ""), service];
    const jobId = jobIdOfTask({ watchers });
    if (!jobId) return names;
    const batch = createClient(batchService, this.context.gateway);
    const { jobs: [job] = [] } = await batch(scopeOfArn(clusterArn), "DescribeJobs", { jobs: [jobId] });
    if (!job) return names;
    const child = job.jobName + jobId.slice(rootIdOf(jobId).length);
    return [...names, jobId, rootIdOf(jobId), job.jobName, child, lastArnSegment(job.jobQueue)];
  }
}

function reclaim(task: Task, nowMs: number): Task {
  return task.launchType === "FARGATE"
    ? beginStop(task, nowMs, SPOT_STOP_CODE, "Your Spot Task was interrupted.")
    : beginStop(task, nowMs, INTERRUPTED_STOP_CODE, `Host EC2 (instance i-${task.id.slice(0, 17)}) terminated.`);
}
