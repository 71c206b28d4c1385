import type { Batch } from "@slipway/aws-protocol";

export interface LogSource {
  container: string;
  region: string;
  groupName: string;
  streamName: string;
}

const LONGEST_PREFIX = 200;

/** AWS keeps no logs of an EKS job, so its API names no streams. Slipway's follow from the pod's name. */
export function podLogSources(job: Batch.JobDetail, podName: string | undefined): LogSource[] {
  const { containers = [], initContainers = [] } = job.eksProperties?.podProperties ?? {};
  const [, , , region = "", , definition = ""] = job.jobDefinition.split(":");
  const prefix = definition.replace("job-definition/", "").slice(0, LONGEST_PREFIX);
  return (podName ? [...initContainers, ...containers] : []).map(({ name: container = "" }) => ({
    ...{ container, region, groupName: "/aws/batch/job" },
    streamName: `${prefix}/${container}/${podName?.split("-").at(-1)}`,
  }));
}
