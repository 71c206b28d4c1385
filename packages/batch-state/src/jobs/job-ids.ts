import { formatArn, lastArnSegment, scopeOfArn } from "@slipway/aws-protocol";
import { containerInstanceArnOf, taskArnOf, taskIdForToken } from "@slipway/ecs-state";
import { attemptNumberOf, type Job } from "./job.ts";

export const childId = (parentId: string, index: number) => `${parentId}:${index}`;

export const nodeId = (parentId: string, index: number) => `${parentId}#${index}`;

/** The id of the job that was submitted: the parent of an array child or a node, or else the job itself. */
export const rootIdOf = (jobId: string) => jobId.split(/[:#]/, 1)[0] ?? jobId;

function indexAfter(separator: string, jobId: string): number | undefined {
  const [, found, index] = /^[^:#]+([:#])(0|[1-9]\d*)$/.exec(jobId) ?? [];
  return found === separator ? Number(index) : undefined;
}

export const arrayIndexOf = (jobId: string) => indexAfter(":", jobId);
export const nodeIndexOf = (jobId: string) => indexAfter("#", jobId);

export function childIds(parentId: string, from: number, to: number): string[] {
  return Array.from({ length: to - from }, (_, i) => childId(parentId, from + i));
}

export function jobArnOf({ id, queueArn }: Pick<Job, "id" | "queueArn">): string {
  return formatArn("batch", scopeOfArn(queueArn), `job/${id}`);
}

export const definitionNameOf = (definitionArn: string) => lastArnSegment(definitionArn).replace(/:\d+$/, "");

/** However often the launch of one attempt is repeated, ECS makes one task. */
export const clientTokenOf = (job: Job) => `${job.id}-${attemptNumberOf(job)}`;

export function nextTaskArnOf(job: Job, clusterArn: string): string {
  return taskArnOf({ clusterArn, id: taskIdForToken(clusterArn, clientTokenOf(job), 0) });
}

export function clusterArnOfTask(taskArn: string): string {
  return taskArn.slice(0, taskArn.lastIndexOf("/")).replace(":task/", ":cluster/");
}

export const containerInstanceArnOfTask = (taskArn: string) => containerInstanceArnOf(clusterArnOfTask(taskArn));
