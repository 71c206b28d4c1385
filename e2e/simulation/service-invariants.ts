const BY_SCHEDULER = "ServiceSchedulerInitiated";

/** Watches every commit of a service, and judges it by the tasks as they are stored and the percentages as asked for. */
export class ServiceInvariants {
  /** By service ARN: what CreateService was sent as `deploymentConfiguration`. */
  configurations = new Map();
  #wanted = new Set();
  #known = new Set();
  #ready = new Set();

  constructor(world) {
    const { invariants, redis } = world;
    Object.assign(this, { world, invariants });
    const { onCommit } = redis;
    redis.onCommit = (writes) => {
      onCommit(writes);
      this.#onCommit(writes.filter(({ kind }) => kind === "put"));
    };
  }

  tasksOf({ arn }) {
    return this.invariants.all("task").filter((task) => task.serviceArn === arn && task.lastStatus !== "STOPPED");
  }

  #onCommit(puts) {
    const recordsOf = (prefix) => puts.filter(({ key }) => key.startsWith(prefix)).map(({ json }) => JSON.parse(json));
    const tasks = recordsOf("task:");
    const launched = tasks.filter(({ id }) => !this.#known.has(id));
    const stopped = tasks.filter(({ id, desiredStatus }) => desiredStatus === "STOPPED" && this.#wanted.delete(id));
    for (const { id } of launched) {
      this.#known.add(id);
      this.#wanted.add(id);
    }
    for (const service of recordsOf("service:").filter(({ status }) => status === "ACTIVE")) {
      if (launched.length > 0) this.#checkMaximum(service);
      if (stopped.length > 0) this.#checkMinimum(service, stopped);
      this.#checkWaiter(service);
      this.#checkReadiness(service);
    }
  }

  /** Judged by the container's script. No definition of the workload has a health check. */
  #checkReadiness({ members }) {
    for (const { taskId } of members.filter(({ taskId, wasReady }) => wasReady && !this.#ready.has(taskId))) {
      this.#ready.add(taskId);
      const { script } = this.world.engine.history.findLast(({ spec }) => spec.taskId === taskId);
      this.invariants.check(script.durationMs >= 1_000, "ready though dead", taskId);
    }
  }

  #checkMaximum(service) {
    const { arn, desiredCount, deployments } = service;
    const isDeploying = deployments[0].rolloutState === "IN_PROGRESS";
    const { length } = this.tasksOf(service).filter(({ desiredStatus }) => isDeploying || desiredStatus === "RUNNING");
    const most = Math.floor((desiredCount * this.configurations.get(arn).maximumPercent) / 100);
    this.invariants.check(length <= most, "too many tasks", `${arn} has ${length}, and may have ${most}`);
  }

  /** A member that has just died still counts, since the controller cannot know of it yet. */
  #checkMinimum({ arn, desiredCount, members }, stopped) {
    const memberOf = ({ id }) => members.find(({ taskId }) => taskId === id);
    if (!stopped.some((task) => memberOf(task)?.wasReady)) return;
    const { length } = this.invariants
      .all("task")
      .filter((task) => memberOf(task) && task.startedAtMs !== undefined && task.stopCode !== BY_SCHEDULER);
    const least = Math.ceil((desiredCount * this.configurations.get(arn).minimumHealthyPercent) / 100);
    this.invariants.check(length >= least, "too few tasks", `${arn} has ${length}, and must have ${least}`);
  }

  #checkWaiter({ arn, desiredCount, deployments: [{ counts, rolloutState }, ...others] }) {
    const isCounted = desiredCount > 0 && counts.desired === desiredCount && counts.pending === 0;
    const passes = isCounted && others.length === 0 && counts.running === desiredCount;
    this.invariants.check(!passes || rolloutState !== "IN_PROGRESS", "stable too early", arn);
  }
}
