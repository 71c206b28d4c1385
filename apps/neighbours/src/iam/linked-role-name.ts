import { invalidInput } from "./entities.ts";

/** The services whose roles go with Batch and ECS. AWS follows no rule in naming them. */
const NAMES = new Map([
  ["autoscaling.amazonaws.com", "AutoScaling"],
  ["batch.amazonaws.com", "Batch"],
  ["ecs.amazonaws.com", "ECS"],
  ["ecs.application-autoscaling.amazonaws.com", "ApplicationAutoScaling_ECSService"],
  ["elasticloadbalancing.amazonaws.com", "ElasticLoadBalancing"],
  ["spot.amazonaws.com", "EC2Spot"],
  ["spotfleet.amazonaws.com", "EC2SpotFleet"],
]);

export function linkedRoleName(service: string, suffix: string | undefined): string {
  if (!NAMES.has(service))
    throw invalidInput(`Slipway has service-linked roles only for ${[...NAMES.keys()].join(", ")}.`);
  return `AWSServiceRoleFor${NAMES.get(service)}${suffix ? `_${suffix}` : ""}`;
}
