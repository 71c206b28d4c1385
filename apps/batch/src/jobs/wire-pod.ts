import type { Batch } from "@slipway/aws-protocol";
import type { Attempt } from "@slipway/batch-state";

type Run = Pick<Attempt, "pod" | "containers">;

function resultOf(name: string | undefined, run: Run | undefined) {
  const { exitCode, reason, containerID } = run?.containers.find((each) => each.name === name) ?? {};
  const plainReason = exitCode === undefined ? undefined : exitCode === 0 ? "Completed" : "Error";
  return { containerID, result: { name, exitCode, reason: reason ?? plainReason } };
}

/** `run` is the attempt that the job's own fields describe. */
export function toEksDetail(
  pod: Batch.EksPodProperties,
  attempts: Attempt[],
  run: Run | undefined,
): Pick<Batch.JobDetail, "attempts" | "eksAttempts" | "eksProperties"> {
  const shown = (containers: Batch.EksContainer[] = []) =>
    containers.map((container) => ({ ...container, ...resultOf(container.name, run).result }));
  const ended = (attempt: Attempt, containers: Batch.EksContainer[] = []) =>
    containers
      .map(({ name }) => resultOf(name, attempt))
      .map(({ containerID, result }) => ({ ...result, containerID }));
  return {
    attempts: [],
    eksAttempts: attempts.map((attempt) => ({
      containers: ended(attempt, pod.containers),
      initContainers: ended(attempt, pod.initContainers),
      eksClusterArn: attempt.pod?.clusterArn,
      podName: attempt.pod?.name,
      podNamespace: attempt.pod?.namespace,
      nodeName: attempt.pod?.nodeName,
      startedAt: attempt.startedAtMs,
      stoppedAt: attempt.stoppedAtMs,
      statusReason: attempt.statusReason,
    })),
    eksProperties: {
      podProperties: {
        ...pod,
        containers: shown(pod.containers),
        initContainers: shown(pod.initContainers),
        podName: run?.pod?.name,
        nodeName: run?.pod?.nodeName,
      },
    },
  };
}
