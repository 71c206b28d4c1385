import { isDeepStrictEqual } from "node:util";
import { type Batch, batchErrors, enforce } from "@slipway/aws-protocol";
import { EC2_RULES, ECS_IMAGE_RULES, FARGATE_RULES } from "./compute-resources-rules.ts";
import { checkNotSet, demand, isSet } from "./input-checks.ts";
import { checkManagedInstances } from "./managed-instances.ts";
import { isFargateType } from "./platform.ts";

/** In the order of AWS's refusal, which lists them all. */
const FIXED_ON_FARGATE = [
  "allocationStrategy",
  "bidPercentage",
  "ec2Configuration",
  "ec2KeyPair",
  "imageId",
  "instanceRole",
  "instanceTypes",
  "launchTemplate",
  "placementGroup",
  "tags",
  "type",
  "updatePolicy",
  "updateToLatestImageVersion",
];
/** Any other change replaces an EC2 environment's instances. */
const SCALING_MEMBERS = ["minvCpus", "maxvCpus", "desiredvCpus", "scalingPolicy"];

export function newComputeResources(
  resources: Batch.ComputeResource,
  orchestration: Batch.OrchestrationType,
): Batch.ComputeResource {
  if (resources.type === "ECS_MANAGED_INSTANCES") return checkManagedInstances(resources);
  checkResources(resources, orchestration);
  return withDefaults(resources, orchestration);
}

export function updatedFargateResources(
  current: Batch.ComputeResource,
  { computeResources: update = {}, updatePolicy }: Batch.UpdateComputeEnvironmentRequest,
): Batch.ComputeResource {
  // On Fargate an empty list means "no change".
  const changes = Object.entries({ ...update, updatePolicy }).filter(
    ([member, value]) => isSet(value) && !(member === "type" && value === current.type),
  );
  if (changes.some(([member]) => FIXED_ON_FARGATE.includes(member))) {
    throw batchErrors.client(
      `The following parameters can't be updated for Fargate compute environment: ${FIXED_ON_FARGATE.join(", ")}.`,
    );
  }
  const updated = { ...current, ...Object.fromEntries(changes), maxvCpus: update.maxvCpus ?? current.maxvCpus };
  checkResources(updated, "ECS", current);
  return updated;
}

export function updatedEc2Resources(
  current: Batch.ComputeResource,
  update: Batch.ComputeResourceUpdate,
  { orchestration, hasLinkedRole }: { orchestration: Batch.OrchestrationType; hasLinkedRole: boolean },
): Batch.ComputeResource {
  const { updateToLatestImageVersion, managedInstancesProvider, ...changes } = update;
  checkNotSet({ managedInstancesProvider }, "EC2");
  demand(!isFargateType(update.type), "An EC2 compute environment cannot be changed to Fargate.");
  demand(update.type !== "ECS_MANAGED_INSTANCES", "An EC2 compute environment cannot be changed to Managed Instances.");
  if ((update.desiredvCpus ?? Infinity) < (current.desiredvCpus ?? 0)) {
    throw batchErrors.client("Manually scaling down compute environment is not supported.");
  }

  const merged = withoutCleared({ ...current, ...changes });
  const { minvCpus = 0, maxvCpus, desiredvCpus = 0 } = merged;
  const followed = update.desiredvCpus ?? Math.min(Math.max(desiredvCpus, minvCpus), maxvCpus);
  const updated = withDefaults({ ...merged, desiredvCpus: followed }, orchestration);
  checkResources(updated, orchestration, current);

  const replacing = Object.keys(changes).filter(
    (member) =>
      !SCALING_MEMBERS.includes(member) &&
      !isDeepStrictEqual(Reflect.get(current, member), Reflect.get(updated, member)),
  );
  if (updateToLatestImageVersion) replacing.push("updateToLatestImageVersion");
  const canReplace = hasLinkedRole && (current.allocationStrategy ?? "BEST_FIT") !== "BEST_FIT";
  if (replacing.length > 0 && !canReplace) {
    throw batchErrors.client(
      `${replacing.join(", ")} can be updated only for a compute environment that has the Batch service-linked role ` +
        "and an allocation strategy other than BEST_FIT.",
    );
  }
  return updated;
}

/** An update removes a member by sending empty text for it, or for a launch template's id or name. */
function withoutCleared(resources: Batch.ComputeResource): Batch.ComputeResource {
  const { ec2KeyPair, imageId, instanceRole, placementGroup, launchTemplate } = resources;
  const { launchTemplateId, launchTemplateName, overrides } = launchTemplate ?? {};
  return {
    ...resources,
    ec2KeyPair: ec2KeyPair || undefined,
    imageId: imageId || undefined,
    instanceRole: instanceRole || undefined,
    placementGroup: placementGroup || undefined,
    launchTemplate: [launchTemplateId, launchTemplateName, overrides].some(isSet) ? launchTemplate : undefined,
  };
}

function withDefaults(resources: Batch.ComputeResource, orchestration: Batch.OrchestrationType): Batch.ComputeResource {
  if (isFargateType(resources.type)) return resources;
  const { minvCpus = 0, desiredvCpus = minvCpus, ec2Configuration } = resources;
  return {
    ...resources,
    desiredvCpus,
    ec2Configuration: isSet(ec2Configuration) ? ec2Configuration : [{ imageType: `${orchestration}_AL2023` }],
  };
}

function checkResources(
  resources: Batch.ComputeResource,
  orchestration: Batch.OrchestrationType,
  stored?: Batch.ComputeResource,
): void {
  const ec2Rules = orchestration === "ECS" ? [...EC2_RULES, ...ECS_IMAGE_RULES] : EC2_RULES;
  enforce(isFargateType(resources.type) ? FARGATE_RULES : ec2Rules, resources, batchErrors.invalidInput, stored);
}
