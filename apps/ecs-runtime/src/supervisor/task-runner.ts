import type { Ecs } from "@slipway/aws-protocol";
import { ContainerError, type ContainerState } from "@slipway/drivers";
import {
  beginStop,
  changeContainer,
  interrupt,
  type Task,
  type TaskContainer,
  taskDefinitions,
  tasks,
} from "@slipway/ecs-state";
import { readGeneration } from "@slipway/engine-state";
import type { NextLook } from "@slipway/queues";
import type { Lease } from "@slipway/store";
import { type Change, commitChange, type Outcome } from "./commit-change.ts";
import { ContainerMaker, type MakerParts } from "./container-maker.ts";
import type { ContainerSlots } from "./container-slots.ts";
import { type ContainerSource, sourceOf } from "./container-source.ts";
import { checkHostPathsUnmoved } from "./host-access.ts";
import { type CreatedContainer, isCreated, nextStep, type Step } from "./next-step.ts";
import { recordCreation } from "./record-creation.ts";
import { abandonUnstarted, discard, failContainer, failToStart, recordRefusedStart } from "./record-state.ts";
import { removeFromRuntime } from "./remove-from-runtime.ts";
import { forwardNames } from "./service-names.ts";
import { type RecorderParts, StateRecorder } from "./state-recorder.ts";

export interface TaskRunnerParts extends MakerParts, RecorderParts {
  lease: Lease;
  slots: ContainerSlots;
  isShuttingDown(): boolean;
}

const LOOK_AFTER_KILL_MS = 500;

/** Carries out tasks' steps. A crash between any two lines here is made good by the next look. */
export class TaskRunner {
  private readonly parts: TaskRunnerParts;
  private readonly maker: ContainerMaker;
  private readonly recorder: StateRecorder;

  constructor(parts: TaskRunnerParts) {
    this.parts = parts;
    this.maker = new ContainerMaker(parts);
    this.recorder = new StateRecorder(parts);
  }

  async look(taskId: string): Promise<NextLook> {
    const { store, settings, isShuttingDown } = this.parts;
    let [task, generation] = await Promise.all([store.get(tasks, taskId), readGeneration(store)]);
    const taskDefinition = task && (await this.definitionOf(task));
    const definitions = taskDefinition?.containerDefinitions;

    while (task && task.lastStatus !== "STOPPED") {
      const observed = await this.observe(task);
      const situation = {
        task,
        definitions,
        observed,
        generation,
        shuttingDown: isShuttingDown(),
        nowMs: store.nowMs(),
        timeScale: settings.timeScale,
      };
      const stepped = await this.take(nextStep(situation), task, taskDefinition ?? {});
      const outcome: Outcome = "task" in stepped ? stepped : ((await this.recorder.tendOutput(task)) ?? stepped);
      if (!("task" in outcome)) return outcome.againAtMs;
      task = outcome.task;
    }
    await this.cleanUp(taskId, task, taskDefinition);
    return undefined;
  }

  /** Nothing if it is unreadable, so that the task can still be brought to an end. */
  private async definitionOf({ taskDefinitionArn }: Task): Promise<Ecs.TaskDefinition | undefined> {
    const [revision] = await this.parts.store.getMany(taskDefinitions, [taskDefinitionArn]);
    return revision?.definition;
  }

  private async observe({ containers }: Task): Promise<Map<string, ContainerState>> {
    const states = containers.flatMap(({ name, runtimeId, lastStatus }) =>
      runtimeId === undefined || lastStatus === "DRAINING" || lastStatus === "STOPPED"
        ? []
        : [this.parts.driver.inspect(runtimeId).then((state) => [name, state] as const)],
    );
    return new Map(await Promise.all(states));
  }

  private async take(step: Step, task: Task, taskDefinition: Ecs.TaskDefinition): Promise<Outcome> {
    const { store, driver } = this.parts;
    switch (step.kind) {
      case "create":
        return this.create(sourceOf(task, taskDefinition, step.container));
      case "discard":
        return this.commit(task, (current) => discard(current, step.container));
      case "start":
        return this.start(task, step.containers);
      case "record": {
        const refusal = await forwardNames(driver, sourceOf(task, taskDefinition, step.container), step.state);
        if (refusal)
          await this.commit(task, (current, nowMs) => beginStop(current, nowMs, "TaskFailedToStart", refusal));
        return this.recorder.record(task, step.container, step.state);
      }
      case "restart":
        return this.restart(task, step.container, step.exit);
      case "failToStart":
        return this.fail(task, step.container, step.reason);
      case "interrupt":
        return this.commit(task, interrupt);
      case "passRunningCheck":
        return this.commit(task, (current) => ({ ...current, runningCheck: "passed" }));
      case "abandonUnstarted":
        return this.commit(task, abandonUnstarted);
      case "stop":
        if (step.container.killAtMs === undefined) await driver.signal(step.container.runtimeId, "stop");
        return this.commit(task, (current) =>
          changeContainer(current, step.container.name, { killAtMs: step.killAtMs }),
        );
      case "kill":
        await Promise.all(step.containers.map(({ runtimeId }) => driver.signal(runtimeId, "kill")));
        return { againAtMs: store.nowMs() + LOOK_AFTER_KILL_MS };
      case "wait":
        return { againAtMs: step.untilMs };
    }
  }

  private async create(source: ContainerSource): Promise<Outcome> {
    const { task, container } = source;
    if (!this.parts.slots.take(task.id, task.containers.length)) return { againAtMs: undefined };
    const making = await this.maker.make(source);
    switch (making.kind) {
      case "made":
        return this.commit(task, (current, _nowMs, tx) => recordCreation(tx, current, source, making.made));
      case "failed":
        return this.fail(task, container, making.reason);
      case "unpullable":
        return this.commit(task, (current, nowMs) => failContainer(current, container.name, making.reason, nowMs));
      case "pulling":
        return this.awaitImage(task);
      case "later":
        return { againAtMs: making.atMs };
    }
  }

  private async awaitImage(task: Task): Promise<Outcome> {
    // A slow pull must not keep other tasks from their turn.
    if (!task.containers.some(isCreated)) this.parts.slots.release(task.id);
    if (task.pullStartedAtMs === undefined) {
      await this.commit(task, (current, nowMs) => ({ ...current, lastStatus: "PENDING", pullStartedAtMs: nowMs }));
    }
    return { againAtMs: undefined };
  }

  private async start(task: Task, containers: CreatedContainer[]): Promise<Outcome> {
    for (const container of containers) {
      try {
        await this.checkMayStart(task);
        await this.parts.driver.start(container.runtimeId);
      } catch (error) {
        if (!(error instanceof ContainerError)) throw error;
        return this.commit(task, (current, nowMs) => recordRefusedStart(current, container.name, error.message, nowMs));
      }
    }
    return { task };
  }

  private async restart(task: Task, container: CreatedContainer, exit: ContainerState): Promise<Outcome> {
    const { name, runtimeId, restartCount = 0 } = container;
    try {
      await this.checkMayStart(task);
      await this.parts.driver.restart(runtimeId);
    } catch (error) {
      if (!(error instanceof ContainerError)) throw error;
      return this.recorder.record(task, container, exit);
    }
    return this.commit(task, (current) => changeContainer(current, name, { restartCount: restartCount + 1 }));
  }

  private async checkMayStart({ containers }: Task): Promise<void> {
    // Every container's, since one may mount what another does.
    await checkHostPathsUnmoved(containers.flatMap(({ hostPaths = [] }) => hostPaths));
    // If the lease has passed on, the new owner may have run this container already.
    await this.parts.lease.confirm();
  }

  private fail(task: Task, { name }: TaskContainer, reason: string): Promise<Outcome> {
    return this.commit(task, (current, nowMs) => failToStart(current, name, reason, nowMs));
  }

  private commit(task: Task, change: Change): Promise<Outcome> {
    return commitChange(this.parts.store, task, change);
  }

  private async cleanUp(
    taskId: string,
    task: Task | undefined,
    definition: Ecs.TaskDefinition | undefined,
  ): Promise<void> {
    const { driver, pulls, pumps, slots } = this.parts;
    this.maker.forget(taskId);
    pulls.forget(taskId);
    slots.release(taskId);
    for (const { runtimeId } of task?.containers.filter(isCreated) ?? []) pumps.forget(runtimeId);
    if (task) await removeFromRuntime(driver, task, definition);
  }
}
