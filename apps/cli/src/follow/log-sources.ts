import { type Batch, type Ecs, fireLensStreamOf, lastArnSegment } from "@slipway/aws-protocol";
import { podLogSources } from "@slipway/console-api";
import { BATCH_LOG_GROUP } from "../client/jobs.ts";

export interface LogSource {
  region?: string;
  group: string;
  stream: string;
  /** Set where there are several containers. */
  container?: string;
}

type Options = { logConfiguration?: { options?: Record<string, string> } } | undefined;

function sourceOf(stream: string | undefined, container: Options, name?: string): LogSource[] {
  const options = container?.logConfiguration?.options;
  const group = options?.["awslogs-group"] ?? BATCH_LOG_GROUP;
  return stream ? [{ region: options?.["awslogs-region"], group, stream, container: name }] : [];
}

/** Of every attempt, oldest first. The last attempt's may come twice. */
export function jobLogSources(job: Batch.JobDetail): LogSource[] {
  const { attempts = [], container, ecsProperties, eksAttempts = [], eksProperties } = job;
  if (eksProperties) {
    return [...eksAttempts, eksProperties.podProperties].flatMap((run) =>
      podLogSources(job, run?.podName).map((source, _, all) => ({
        group: source.groupName,
        stream: source.streamName,
        container: all.length > 1 ? source.container : undefined,
      })),
    );
  }
  const containers = ecsProperties?.taskProperties?.[0]?.containers;
  if (!containers) {
    const runs = [...attempts.map((attempt) => attempt.container), container];
    return runs.flatMap((run) => sourceOf(run?.logStreamName, container));
  }
  const runs = [...attempts.flatMap((attempt) => attempt.taskProperties?.[0]?.containers ?? []), ...containers];
  return runs.flatMap(({ logStreamName, name }) => {
    const declared = containers.find((each) => each.name === name);
    return sourceOf(logStreamName, declared, containers.length > 1 ? name : undefined);
  });
}

export function taskLogSources(
  { taskArn = "", containers = [] }: Ecs.Task,
  definition: Ecs.TaskDefinition,
): LogSource[] {
  return containers.flatMap(({ name, runtimeId }) => {
    const declared = definition.containerDefinitions?.find((each) => each.name === name);
    if (declared?.logConfiguration?.logDriver === "awsfirelens") {
      const { groupName: group, streamName: stream } = fireLensStreamOf(taskArn, name ?? "");
      return runtimeId ? [{ group, stream, container: containers.length > 1 ? name : undefined }] : [];
    }
    if (declared?.logConfiguration?.logDriver !== "awslogs") return [];
    const prefix = declared.logConfiguration.options?.["awslogs-stream-prefix"];
    const stream = prefix ? `${prefix}/${name}/${lastArnSegment(taskArn)}` : runtimeId;
    return sourceOf(stream, declared, containers.length > 1 ? name : undefined);
  });
}
