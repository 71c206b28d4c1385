import { batchErrors, nameFromReference, type Scope, sameScope, scopeOfArn } from "@slipway/aws-protocol";
import {
  arrayIndexOf,
  asNode,
  isArrayParent,
  isMultiNode,
  type Job,
  jobCounters,
  jobs,
  newChild,
  nodeIndexOf,
  rootIdOf,
} from "@slipway/batch-state";
import type { Reader } from "@slipway/store";

const JOB_ID = /^[\w-]{1,128}([:#]\d+)?$/;

/** The id in a job's id or ARN. */
export const jobIdOf = (scope: Scope, reference: string) => nameFromReference(reference, "batch", scope, "job/");

const isInScope = (job: Job, scope: Scope) => sameScope(scopeOfArn(job.queueArn), scope);

export async function findJob(reader: Reader, scope: Scope, reference: string): Promise<Job | undefined> {
  const id = jobIdOf(scope, reference);
  if (id === undefined) return undefined;
  if (!JOB_ID.test(id))
    throw batchErrors.client(`Provided name ${reference} is not supported pattern[a-zA-Z_0-9-]{1,128}`);
  const job = await reader.get(jobs, id);
  return job && isInScope(job, scope) ? job : undefined;
}

/** The jobs that exist, each once, in the order asked for. */
export async function findJobs(reader: Reader, scope: Scope, references: string[]): Promise<Job[]> {
  const ids = [...new Set(references.flatMap((reference) => jobIdOf(scope, reference) ?? []))];
  const stored = await reader.getMany(jobs, [...new Set([...ids, ...ids.map(rootIdOf)])]);
  const byId = new Map(stored.filter((job) => isInScope(job, scope)).map((job) => [job.id, job]));
  return ids.flatMap((id) => {
    const parent = byId.get(rootIdOf(id));
    return byId.get(id) ?? childNeverMade(parent, arrayIndexOf(id)) ?? nodeWithoutRecord(parent, nodeIndexOf(id)) ?? [];
  });
}

function nodeWithoutRecord(parent: Job | undefined, index = Infinity): Job | undefined {
  return parent && isMultiNode(parent) && index < parent.nodes.count ? asNode(parent, index) : undefined;
}

/** The record that stands for a job, and so takes its stop. A main node has none but its job's. */
export async function findRecordOf(reader: Reader, scope: Scope, reference: string): Promise<Job | undefined> {
  const job = await findJob(reader, scope, reference);
  const index = nodeIndexOf(jobIdOf(scope, reference) ?? "");
  if (job || index === undefined) return job;
  const parent = await findJob(reader, scope, reference.slice(0, reference.lastIndexOf("#")));
  return parent?.nodes?.main === index ? parent : undefined;
}

/** A stop ends the making of an array's children. The rest count as failed, and a client may be polling one. */
function childNeverMade(parent: Job | undefined, index: number | undefined): Job | undefined {
  if (!parent?.stop || parent.status !== "FAILED" || !isArrayParent(parent)) return undefined;
  return index !== undefined && index < parent.array.size ? newChild(parent, index) : undefined;
}

/** By status. Nothing unless the job is an array's parent. */
export async function countChildren(reader: Reader, job: Job): Promise<Map<string, number> | undefined> {
  return job.array && reader.counters(jobCounters.children(job.id));
}
