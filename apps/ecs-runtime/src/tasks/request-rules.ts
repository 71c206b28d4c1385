import { type Ecs, ecsErrors, ecsService } from "@slipway/aws-protocol";
import { strategyFaults } from "../clusters/capacity-providers.ts";
import { countFaults, type Faults, firstRepeat, rangeFaults, refuseFirst } from "../faults.ts";
import { runtimeInputFaults } from "../task-definitions/container-rules.ts";
import { ephemeralStorageFaults } from "../task-definitions/sizes.ts";

export const MOST_TASKS_PER_CALL = 10;
const MOST_OVERRIDE_CHARACTERS = 8192;

/** The checks on RunTask that need nothing stored. */
export function checkRunRequest(request: Ecs.RunTaskRequest): void {
  refuseFirst(unbuiltFeatures(request), (feature) => ecsService.notBuilt(`Slipway does not support ${feature}.`));
  refuseFirst(requestFaults(request), ecsErrors.invalidParameter);
}

function* unbuiltFeatures(request: Ecs.RunTaskRequest): Faults {
  if (request.volumeConfigurations?.length) yield "volumeConfigurations";
  if (request.launchType === "MANAGED_INSTANCES") yield "the MANAGED_INSTANCES launch type";
}

function* requestFaults(request: Ecs.RunTaskRequest): Faults {
  const { capacityProviderStrategy: strategy = [], clientToken = "", startedBy = "", group = "" } = request;
  yield* rangeFaults("count", request.count, 1, MOST_TASKS_PER_CALL);
  if (!/^[!-~]{0,64}$/.test(clientToken)) yield "clientToken can have at most 64 characters, from ASCII 33 to 126.";
  if (startedBy.length > 128) yield "startedBy can have at most 128 characters.";
  if (group.length > 255) yield "group can have at most 255 characters.";
  if (request.propagateTags === "SERVICE") yield "propagateTags cannot be SERVICE when running a task.";
  if (request.launchType && strategy.length > 0) {
    yield "Specifying both a launch type and capacity provider strategy is not supported. Remove one and try again.";
  }
  yield* strategyFaults(strategy);
  yield* countFaults("placementConstraints", request.placementConstraints, 10);
  yield* countFaults("placementStrategy", request.placementStrategy, 5);
  const vpc = request.networkConfiguration?.awsvpcConfiguration;
  if (vpc?.subnets.length === 0) yield "subnets can not be empty.";
  yield* countFaults("subnets", vpc?.subnets, 16);
  yield* countFaults("securityGroups", vpc?.securityGroups, 5);
  if (request.overrides) yield* overrideFaults(request.overrides);
}

function* overrideFaults(overrides: Ecs.TaskOverride): Faults {
  if (JSON.stringify(overrides).length > MOST_OVERRIDE_CHARACTERS) {
    yield `Container Overrides length must be at most ${MOST_OVERRIDE_CHARACTERS}`;
  }
  const { containerOverrides = [] } = overrides;
  const repeated = firstRepeat(containerOverrides.map(({ name }) => name));
  if (repeated) yield `There is more than one override for the container named ${repeated}.`;
  for (const override of containerOverrides) yield* runtimeInputFaults(override);
  yield* ephemeralStorageFaults(overrides.ephemeralStorage);
}
