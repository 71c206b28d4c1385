import { batchErrors, nameFromReference, parseArn, type Scope } from "@slipway/aws-protocol";
import {
  computeEnvironments,
  consumableResources,
  jobDefinitions,
  jobQueues,
  jobSpecs,
  quotaShares,
  rootIdOf,
  schedulingPolicies,
  serviceEnvironments,
} from "@slipway/batch-state";
import type { Collection, Transaction } from "@slipway/store";
import { findJobs } from "../jobs/find-job.ts";
import { demand } from "./input-checks.ts";
import type { Tags } from "./tags.ts";

export interface Taggable {
  tags: Tags;
  replaceTags(tags: Tags): void;
}

type OpenTaggable = (tx: Transaction, scope: Scope, arn: string) => Promise<Taggable | undefined>;

const TAGGABLE_KINDS: Record<string, OpenTaggable> = {
  "compute-environment/": storedByArn(computeEnvironments),
  "service-environment/": storedByArn(serviceEnvironments),
  "job-queue/": (tx, scope, arn) =>
    (arn.includes("/quota-share/") ? storedByArn(quotaShares) : storedByArn(jobQueues))(tx, scope, arn),
  "job-definition/": storedByArn(jobDefinitions),
  "scheduling-policy/": storedByArn(schedulingPolicies),
  "consumable-resource/": storedByArn(consumableResources),
  "job/": openJob,
};

function storedByArn<T extends { tags: Tags }>(collection: Collection<T>): OpenTaggable {
  return async (tx, _scope, arn) => {
    const record = await tx.get(collection, arn);
    return record && { tags: record.tags, replaceTags: (tags) => tx.put(collection, { ...record, tags }) };
  };
}

/** Array children and nodes show their parent's tags. */
async function openJob(tx: Transaction, scope: Scope, arn: string): Promise<Taggable | undefined> {
  const [job] = await findJobs(tx, scope, [arn]);
  const spec = job && (await tx.get(jobSpecs, rootIdOf(job.id)));
  if (!spec) return undefined;
  return {
    tags: spec.tags,
    replaceTags(tags) {
      demand(job.id === spec.id, "The children of an array job cannot be tagged, nor can nodes.");
      tx.put(jobSpecs, { ...spec, tags });
    },
  };
}

export async function openTaggable(tx: Transaction, scope: Scope, arn: string): Promise<Taggable> {
  demand(parseArn(arn), `${arn} is not a valid ARN.`);
  for (const [prefix, open] of Object.entries(TAGGABLE_KINDS)) {
    const taggable = nameFromReference(arn, "batch", scope, prefix) && (await open(tx, scope, arn));
    if (taggable) return taggable;
  }
  throw batchErrors.client(`${arn} does not exist`);
}
