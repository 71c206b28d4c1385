import { type Ecs, isoTime, lastArnSegment } from "@slipway/aws-protocol";
import type { Observation, Runtime } from "@slipway/drivers";
import { containerArnOf, type Task, type TaskContainer, taskArnOf } from "@slipway/ecs-state";
import { sourceOf, specNameOf } from "../supervisor/container-source.ts";
import { labelsOf } from "../supervisor/container-spec.ts";
import { runtimeTaskOf } from "../supervisor/runtime-task.ts";
import { availabilityZoneOf } from "../tasks/wire-task.ts";

const CPU_UNITS_PER_VCPU = 1024;

export interface Subject {
  task: Task;
  taskDefinition: Ecs.TaskDefinition;
  timeScale: number;
}

const timeOf = (ms: number | undefined) => (ms === undefined ? undefined : isoTime(ms));

export async function taskDocument(subject: Subject, runtime: Runtime) {
  const { task, taskDefinition } = subject;
  const observed = await observe(subject, runtime);
  const Containers = await Promise.all(
    task.containers.map((each) => describeContainer(subject, each, runtime, observed)),
  );
  const allHaveStarted = Containers.every(({ KnownStatus }) => KnownStatus !== "PENDING");
  return {
    Cluster: task.launchType === "FARGATE" ? task.clusterArn : lastArnSegment(task.clusterArn),
    TaskARN: taskArnOf(task),
    Family: taskDefinition.family,
    Revision: String(taskDefinition.revision),
    ServiceName: task.serviceArn && lastArnSegment(task.serviceArn),
    DesiredStatus: task.desiredStatus,
    KnownStatus: allHaveStarted && task.lastStatus !== "STOPPED" ? "RUNNING" : task.lastStatus,
    Limits: (task.cpu ?? task.memory) && { CPU: task.cpu && task.cpu / CPU_UNITS_PER_VCPU, Memory: task.memory },
    PullStartedAt: timeOf(task.pullStartedAtMs),
    PullStoppedAt: timeOf(task.pullStoppedAtMs),
    AvailabilityZone: availabilityZoneOf(task),
    LaunchType: task.launchType,
    Containers,
  };
}

export async function containerDocument(subject: Subject, container: TaskContainer, runtime: Runtime) {
  return describeContainer(subject, container, runtime, await observe(subject, runtime));
}

/** A container may ask before its start is recorded, so the runtime is asked too. */
function observe({ task, taskDefinition, timeScale }: Subject, runtime: Runtime): Promise<Observation> {
  return runtime.observe(runtimeTaskOf(task, taskDefinition, timeScale));
}

async function describeContainer(
  { task, taskDefinition }: Subject,
  container: TaskContainer,
  runtime: Runtime,
  observed: Observation,
) {
  const { runtimeId, logStream } = container;
  const source = sourceOf(task, taskDefinition, container);
  const facts = runtimeId ? await runtime.access.describe(runtimeId) : undefined;
  const state = observed.containers.get(container.name);
  const running = state?.status === "running" ? state : undefined;
  const hasEnded = container.lastStatus === "STOPPED" || container.lastStatus === "DRAINING";
  const log = source.definition.logConfiguration;
  return {
    DockerId: runtimeId ?? "",
    Name: container.name,
    DockerName: facts?.name ?? specNameOf(task, container.name),
    Image: container.image,
    ImageID: facts?.imageId ?? "",
    Labels: labelsOf(source),
    DesiredStatus: task.desiredStatus,
    KnownStatus: running ? "RUNNING" : hasEnded ? "STOPPED" : container.lastStatus,
    ExitCode: container.exitCode,
    Limits: { CPU: container.cpu, Memory: container.memory ?? 0 },
    CreatedAt: timeOf(facts?.createdAtMs),
    StartedAt: timeOf(running?.startedAtMs ?? container.startedAtMs),
    FinishedAt: timeOf(container.finishedAtMs),
    Type: "NORMAL",
    Health: container.healthStatus && { status: container.healthStatus },
    RestartCount: container.restartCount,
    LogDriver: log?.logDriver,
    LogOptions:
      log?.logDriver === "awslogs" ? { ...log.options, "awslogs-stream": logStream?.streamName } : log?.options,
    ContainerARN: containerArnOf(task, container),
    Networks: running && [
      { NetworkMode: taskDefinition.networkMode ?? "bridge", IPv4Addresses: running.address ? [running.address] : [] },
    ],
    Ports: running?.ports.map(({ containerPort, hostPort, protocol }) => ({
      ContainerPort: containerPort,
      Protocol: protocol,
      HostPort: hostPort,
      HostIp: "127.0.0.1",
    })),
  };
}
