import type { Batch } from "@slipway/aws-protocol";
import { checkAtLeast, checkNotSet, checkOneOf, demand } from "./input-checks.ts";
import { checkTags } from "./tags.ts";

const TARGET = "ECS Managed Instances";

export function checkManagedInstances(resources: Batch.ComputeResource): Batch.ComputeResource {
  const { type: _, maxvCpus, managedInstancesProvider: provider, capacityTags, ...others } = resources;
  demand(provider, "managedInstancesProvider is required for an ECS_MANAGED_INSTANCES compute environment.");
  checkNotSet(others, TARGET);
  checkAtLeast("maxvCpus", maxvCpus, 0);
  checkTags(capacityTags);
  const { capacityOptionType, monitoring } = provider.instanceLaunchTemplate;
  checkOneOf("propagateTags", provider.propagateTags, ["CAPACITY_PROVIDER", "NONE"]);
  checkOneOf("capacityOptionType", capacityOptionType, ["ON_DEMAND", "SPOT"]);
  checkOneOf("monitoring", monitoring, ["BASIC", "DETAILED"]);
  return resources;
}

export function updatedManagedInstances(
  current: Batch.ComputeResource,
  update: Batch.ComputeResourceUpdate,
): Batch.ComputeResource {
  const { type = current.type, managedInstancesProvider: changes, updateToLatestImageVersion, ...replaced } = update;
  demand(type === current.type, `The type of a compute environment of ${TARGET} cannot be changed.`);
  checkNotSet({ updateToLatestImageVersion }, TARGET);
  const provider = current.managedInstancesProvider;
  const managedInstancesProvider = provider && {
    ...provider,
    ...changes,
    instanceLaunchTemplate: { ...provider.instanceLaunchTemplate, ...changes?.instanceLaunchTemplate },
  };
  return checkManagedInstances({ ...current, ...replaced, managedInstancesProvider });
}
