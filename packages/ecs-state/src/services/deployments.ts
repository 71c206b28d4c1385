import type { Ecs } from "@slipway/aws-protocol";
import { healthCheckOf } from "../task-definition.ts";
import { addEvent } from "./events.ts";
import type { Deployment, Moment, RevisionSpec, Rollout, Service, TaskSet } from "./service.ts";

export const DEPLOYMENT_ID_PREFIX = "ecs-svc/";

const BOUNDED_THRESHOLD = { least: 3, most: 200 };
const BREAKER_REASON = "ECS deployment circuit breaker: tasks failed to start.";

export function newDeployment(spec: RevisionSpec, definition: Ecs.TaskDefinition, moment: Moment): Deployment {
  const digits = BigInt(`0x${moment.newId().replaceAll("-", "")}`) % 10n ** 19n;
  const id = DEPLOYMENT_ID_PREFIX + String(digits).padStart(19, "0");
  const { containerDefinitions: containers = [], networkMode } = definition;
  const ports = networkMode === "awsvpc" ? [] : containers.flatMap(({ portMappings = [] }) => portMappings);
  return {
    id,
    spec,
    traits: {
      hasHealthCheck: containers.some((container) => container.essential !== false && healthCheckOf(container)),
      bindsHostPorts: ports.some(({ hostPort }) => networkMode === "host" || Boolean(hostPort)),
    },
    createdAtMs: moment.nowMs,
    updatedAtMs: moment.nowMs,
    rolloutState: "IN_PROGRESS",
    rolloutStateReason: `ECS deployment ${id} in progress.`,
    hasCompleted: false,
    counts: { desired: 0, running: 0, pending: 0 },
    failedTasks: 0,
    failedRounds: 0,
    launchAtMs: 0,
  };
}

export function asTaskSet(
  deployment: Deployment,
  taskSet: Omit<TaskSet, "isSteady" | "steadinessChangedAtMs">,
): Deployment {
  return { ...deployment, taskSet: { ...taskSet, isSteady: false, steadinessChangedAtMs: deployment.createdAtMs } };
}

export function changeTaskSet(service: Service, id: string, change: Partial<TaskSet>): Service {
  const taskSet = service.deployments.find((deployment) => deployment.id === id)?.taskSet;
  return taskSet ? changeDeployment(service, id, { taskSet: { ...taskSet, ...change } }) : service;
}

export function changeDeployment(service: Service, id: string, change: Partial<Deployment>): Service {
  return {
    ...service,
    deployments: service.deployments.map((each) => (each.id === id ? { ...each, ...change } : each)),
  };
}

function breakerThreshold({ settings, desiredCount }: Service): number {
  const { type = "BOUNDED_PERCENT", value = 50 } =
    settings.deploymentConfiguration.deploymentCircuitBreaker?.thresholdConfiguration ?? {};
  if (type === "COUNT") return value;
  const share = Math.max(1, Math.ceil((desiredCount * value) / 100));
  if (type === "UNBOUNDED_PERCENT") return share;
  return Math.min(Math.max(share, BOUNDED_THRESHOLD.least), BOUNDED_THRESHOLD.most);
}

export const isUnderWay = (rollout: Rollout) => rollout.finishedAtMs === undefined;

/** Once the old tasks of a traffic shift are being stopped, there is no going back. */
export const isMonitored = (rollout: Rollout) =>
  isUnderWay(rollout) && !(rollout.shift?.stage === "CLEAN_UP" && rollout.shift.percent === 100);

export const lastCompleted = ({ deployments }: Service) => deployments.find(({ hasCompleted }) => hasCompleted);

/** Whether the service's next deployment runs beside the last one, and has traffic moved over to it. */
export const shiftsTraffic = (service: Service) =>
  (service.settings.deploymentConfiguration.strategy ?? "ROLLING") !== "ROLLING" &&
  lastCompleted(service) !== undefined;

/** A rollout that has ended stays as it ended. */
export function endRollout(rollout: Rollout, status: Rollout["status"], nowMs: number, reason?: string): Rollout {
  if (!isUnderWay(rollout)) return rollout;
  return { ...rollout, status, statusReason: reason ?? rollout.statusReason, updatedAtMs: nowMs, finishedAtMs: nowMs };
}

/** Makes `deployment` the primary one. The controller then moves the tasks over to it. */
export function beginDeployment(service: Service, deployment: Deployment): Service {
  // One after another even within a millisecond, since service deployments are listed by this time.
  const createdAtMs = Math.max(deployment.createdAtMs, (service.rollout?.createdAtMs ?? 0) + 1);
  return {
    ...service,
    spec: deployment.spec,
    deployments: [deployment, ...service.deployments],
    isSteady: false,
    rollout: {
      targetId: deployment.id,
      sourceIds: service.deployments.map(({ id }) => id),
      counts: {},
      status: "IN_PROGRESS",
      configuration: service.settings.deploymentConfiguration,
      breaker: { failureCount: 0, threshold: breakerThreshold(service), hasTripped: false },
      shift: shiftsTraffic(service) ? { stage: "SCALE_UP", percent: 0 } : undefined,
      createdAtMs,
      updatedAtMs: createdAtMs,
    },
  };
}

export function completeDeployment(service: Service, primary: Deployment, moment: Moment): Service {
  const { rollout } = service;
  const completed: Deployment = {
    ...primary,
    rolloutState: "COMPLETED",
    rolloutStateReason: `ECS deployment ${primary.id} completed.`,
    hasCompleted: true,
    updatedAtMs: moment.nowMs,
  };
  const ended = rollout && endRollout(rollout, rollout.rollback ? "ROLLBACK_SUCCESSFUL" : "SUCCESSFUL", moment.nowMs);
  const next = { ...service, deployments: [completed], rollout: ended };
  return addEvent(next, `(deployment ${primary.id}) deployment completed.`, moment);
}

export const rollbackCandidate = ({ deployments }: Service) =>
  deployments.slice(1).find(({ hasCompleted }) => hasCompleted);

interface Failure {
  /** For the deployment. */
  reason: string;
  /** For the service deployment: what happened, to follow "because". */
  cause: string;
  rollBack: boolean;
}

/** Fails the primary deployment, which launches nothing from then on. */
export function failDeployment(service: Service, { reason, cause, rollBack }: Failure, moment: Moment): Service {
  const { nowMs } = moment;
  const {
    rollout,
    deployments: [primary],
  } = service;
  if (!primary || !rollout) return service;
  const change = { rolloutState: "FAILED", rolloutStateReason: reason, updatedAtMs: nowMs } as const;
  const failed = changeDeployment(service, primary.id, change);
  const end = (status: Rollout["status"], statusReason: string) => ({
    ...failed,
    rollout: endRollout(rollout, status, nowMs, statusReason),
  });
  if (rollout.rollback) return end("ROLLBACK_FAILED", `The rollback failed because ${cause}.`);
  if (!rollBack) return end("STOPPED", `Service deployment stopped because ${cause}.`);
  const candidate = rollbackCandidate(service);
  if (!candidate) return end("ROLLBACK_FAILED", "No rollback candidate was found to run the rollback.");

  const restored: Deployment = {
    ...candidate,
    rolloutState: "IN_PROGRESS",
    rolloutStateReason: `${reason.split(":", 1)[0]}: rolling back to deploymentId ${candidate.id}.`,
    failedTasks: 0,
    updatedAtMs: nowMs,
  };
  const statusReason = `Service deployment rolled back because ${cause}.`;
  const rollback = { reason: statusReason, startedAtMs: nowMs, deploymentId: candidate.id };
  const next: Service = {
    ...failed,
    spec: candidate.spec,
    deployments: [restored, ...failed.deployments.filter(({ id }) => id !== candidate.id)],
    rollout: { ...rollout, status: "ROLLBACK_IN_PROGRESS", statusReason, rollback, updatedAtMs: nowMs },
  };
  return addEvent(next, `rolling back to deployment ${candidate.id}.`, moment);
}

/** Counts the primary deployment's failures against the circuit breaker's threshold. */
export function applyCircuitBreaker(service: Service, moment: Moment): Service {
  const {
    rollout,
    deployments: [primary],
  } = service;
  const { enable, rollback = false } = service.settings.deploymentConfiguration.deploymentCircuitBreaker ?? {};
  if (!enable || !rollout || !isMonitored(rollout) || !primary) return service;
  const threshold = breakerThreshold(service);
  const hasTripped = primary.failedTasks >= threshold;
  // During a rollback the figures stay those of the deployment that failed.
  const breaker = rollout.rollback ? rollout.breaker : { failureCount: primary.failedTasks, threshold, hasTripped };
  const counted = { ...service, rollout: { ...rollout, breaker } };
  if (!hasTripped) return counted;
  return failDeployment(
    addEvent(counted, `(deployment ${primary.id}) deployment failed: tasks failed to start.`, moment),
    { reason: BREAKER_REASON, cause: "the circuit breaker threshold was exceeded", rollBack: rollback },
    moment,
  );
}

export function beginDraining(service: Service, nowMs: number): Service {
  if (service.status !== "ACTIVE") return service;
  const rollout = service.rollout && endRollout(service.rollout, "STOPPED", nowMs, "The service was deleted.");
  return { ...service, status: "DRAINING", desiredCount: 0, rollout };
}

/** How many tasks the service wants of this deployment, or nothing for one that is on its way out. */
export function goalOf(service: Service, { id, taskSet }: Deployment): number | undefined {
  if (!taskSet) return id === service.deployments[0]?.id ? service.desiredCount : undefined;
  return taskSet.status === "DRAINING" ? 0 : Math.ceil((service.desiredCount * taskSet.percent) / 100);
}
