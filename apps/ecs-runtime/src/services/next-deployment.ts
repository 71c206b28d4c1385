import { isDeepStrictEqual } from "node:util";
import type { Ecs } from "@slipway/aws-protocol";
import { targetGroups } from "@slipway/balancer-state";
import type { Settings } from "@slipway/config";
import {
  type Deployment,
  lastCompleted,
  type Moment,
  newDeployment,
  type RevisionSpec,
  type Service,
  shiftsTraffic,
} from "@slipway/ecs-state";
import type { Reader } from "@slipway/store";
import { checkLoadBalancers, chooseTargetGroups } from "./check-load-balancers.ts";

export interface RequestMoment extends Moment {
  settings: Pick<Settings, "upstreamServices">;
}

/** Makes the service's next deployment or task set, in the target groups that it is to use. */
export async function nextDeployment(
  reader: Reader,
  service: Service,
  { spec, definition }: { spec: RevisionSpec; definition: Ecs.TaskDefinition },
  moment: RequestMoment,
): Promise<Deployment> {
  const { rollout, deployments } = service;
  const { strategy } = service.settings.deploymentConfiguration;
  const groupArns = spec.loadBalancers.flatMap(({ targetGroupArn }) => targetGroupArn ?? []);
  // A service whose target groups do not exist can still be updated.
  const isKept =
    strategy === (rollout?.configuration.strategy ?? strategy) &&
    isDeepStrictEqual(spec.loadBalancers, deployments[0]?.spec.loadBalancers) &&
    (await reader.getMany(targetGroups, groupArns)).length === 0;
  if (!isKept && !moment.settings.upstreamServices.includes("elasticloadbalancing")) {
    await checkLoadBalancers(reader, service, spec, definition);
  }
  const deployment = newDeployment(spec, definition, moment);
  if (service.controller !== "ECS") return deployment;
  return chooseTargetGroups(reader, deployment, {
    blue: lastCompleted(service),
    shiftsTraffic: shiftsTraffic(service),
  });
}
