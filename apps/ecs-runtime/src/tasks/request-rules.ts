import { type Ecs, ecsService, enforce, forEachOf, type Rule } from "@slipway/aws-protocol";
import { checkStrategy } from "../clusters/capacity-providers.ts";
import { checkCount, checkRange, firstRepeat, invalid } from "../input-checks.ts";
import { INPUT_RULES } from "../task-definitions/container-rules.ts";
import { badRole } from "../task-definitions/definition-rules.ts";
import { checkEphemeralStorage } from "../task-definitions/sizes.ts";
import { PLACEMENT_RULES } from "./placement-rules.ts";

export const MOST_TASKS_PER_CALL = 10;
const MOST_OVERRIDE_CHARACTERS = 8192;

const CLIENT_RULES: Rule<Ecs.RunTaskRequest>[] = [
  ...PLACEMENT_RULES,
  ...forEachOf(({ overrides }: Ecs.RunTaskRequest) => overrides?.containerOverrides, INPUT_RULES),
  {
    evidence: "API reference",
    refuses: ({ overrides }) => badRole(overrides?.taskRoleArn) || badRole(overrides?.executionRoleArn),
  },
];

/** The further checks on a request that does not come from a stored job or service. */
export function checkClientRunRequest(request: Ecs.RunTaskRequest): void {
  enforce(CLIENT_RULES, request, invalid);
}

/** The checks on RunTask that need nothing stored. */
export function checkRunRequest(request: Ecs.RunTaskRequest): void {
  const notBuilt = (feature: string) => ecsService.notBuilt(`Slipway does not support ${feature}.`);
  if (request.volumeConfigurations?.length) throw notBuilt("volumeConfigurations");
  if (request.launchType === "MANAGED_INSTANCES") throw notBuilt("the MANAGED_INSTANCES launch type");
  const { capacityProviderStrategy: strategy = [], clientToken = "", startedBy = "", group = "" } = request;
  checkRange("count", request.count, 1, MOST_TASKS_PER_CALL);
  if (!/^[!-~]{0,64}$/.test(clientToken))
    throw invalid("clientToken can have at most 64 characters, from ASCII 33 to 126.");
  if (startedBy.length > 128) throw invalid("startedBy can have at most 128 characters.");
  if (group.length > 255) throw invalid("group can have at most 255 characters.");
  if (request.propagateTags === "SERVICE") throw invalid("propagateTags cannot be SERVICE when running a task.");
  if (request.launchType && strategy.length > 0) {
    throw invalid(
      "Specifying both a launch type and capacity provider strategy is not supported. Remove one and try again.",
    );
  }
  checkStrategy(strategy);
  checkCount("placementConstraints", request.placementConstraints, 10);
  checkCount("placementStrategy", request.placementStrategy, 5);
  const vpc = request.networkConfiguration?.awsvpcConfiguration;
  if (vpc?.subnets.length === 0) throw invalid("subnets can not be empty.");
  checkCount("subnets", vpc?.subnets, 16);
  checkCount("securityGroups", vpc?.securityGroups, 5);
  if (request.overrides) checkOverrides(request.overrides);
}

function checkOverrides(overrides: Ecs.TaskOverride): void {
  if (JSON.stringify(overrides).length > MOST_OVERRIDE_CHARACTERS) {
    throw invalid(`Container Overrides length must be at most ${MOST_OVERRIDE_CHARACTERS}`);
  }
  const { containerOverrides = [] } = overrides;
  const repeated = firstRepeat(containerOverrides.map(({ name }) => name));
  if (repeated) throw invalid(`There is more than one override for the container named ${repeated}.`);
  checkEphemeralStorage(overrides.ephemeralStorage);
}
