import type { Ecs } from "@slipway/aws-protocol";
import { launchTypeOfSpec, type Service } from "@slipway/ecs-state";
import { checkRange, invalid } from "../input-checks.ts";

const MOST_TASKS = 5_000;
const MINUTES_PER_DAY = 1_440;

type Settings = Service["settings"];
type Changes = Partial<Settings> & { desiredCount?: number };

export function defaultSettings(strategy: Ecs.SchedulingStrategy, request: Ecs.CreateServiceRequest): Settings {
  const isDaemon = strategy === "DAEMON";
  const maximumPercent = isDaemon ? 100 : 200;
  const canRebalance =
    (request.deploymentConfiguration?.maximumPercent ?? maximumPercent) > 100 &&
    (request.deploymentController?.type ?? "ECS") === "ECS";
  return {
    deploymentConfiguration: {
      deploymentCircuitBreaker: { enable: false, rollback: false },
      maximumPercent,
      minimumHealthyPercent: isDaemon ? 0 : 100,
      strategy: "ROLLING",
      bakeTimeInMinutes: 0,
    },
    placementConstraints: [],
    placementStrategy: [],
    healthCheckGracePeriodSeconds: 0,
    enableECSManagedTags: false,
    propagateTags: "NONE",
    enableExecuteCommand: false,
    availabilityZoneRebalancing: canRebalance ? "ENABLED" : "DISABLED",
  };
}

/** Checks and applies what CreateService and UpdateService change without a deployment. What is not sent stays. */
export function configureService(service: Service, changes: Changes): Service {
  const { settings: current } = service;
  const settings: Settings = {
    // Terraform sends only the parts that changed.
    deploymentConfiguration: { ...current.deploymentConfiguration, ...changes.deploymentConfiguration },
    placementConstraints: changes.placementConstraints ?? current.placementConstraints,
    placementStrategy: changes.placementStrategy ?? current.placementStrategy,
    healthCheckGracePeriodSeconds: changes.healthCheckGracePeriodSeconds ?? current.healthCheckGracePeriodSeconds,
    enableECSManagedTags: changes.enableECSManagedTags ?? current.enableECSManagedTags,
    propagateTags: changes.propagateTags ?? current.propagateTags,
    enableExecuteCommand: changes.enableExecuteCommand ?? current.enableExecuteCommand,
    availabilityZoneRebalancing: changes.availabilityZoneRebalancing ?? current.availabilityZoneRebalancing,
  };
  const isDaemon = service.schedulingStrategy === "DAEMON";
  // A daemon has one task on each container instance, and a cluster has one instance.
  const configured = {
    ...service,
    settings,
    desiredCount: isDaemon ? 1 : (changes.desiredCount ?? service.desiredCount),
  };
  if (isDaemon) checkDaemon(configured, changes);
  checkSettings(configured, changes);
  return configured;
}

function checkDaemon({ spec, controller, settings }: Service, changes: Changes): void {
  if (changes.desiredCount) {
    throw invalid(
      "The daemon scheduling strategy does not support a desired count for services. Remove the desired count value and try again",
    );
  }
  if (launchTypeOfSpec(spec) === "FARGATE")
    throw invalid("The daemon scheduling strategy is not supported with Fargate.");
  if (controller !== "ECS") throw invalid("The daemon scheduling strategy needs the ECS deployment controller.");
  if (settings.placementStrategy.length > 0)
    throw invalid("The daemon scheduling strategy does not support placement strategies.");
  if (settings.deploymentConfiguration.maximumPercent !== 100)
    throw invalid("maximumPercent must be 100 for a daemon service.");
}

function checkSettings({ desiredCount, settings }: Service, changes: Changes): void {
  const { minimumHealthyPercent, maximumPercent = 200, deploymentCircuitBreaker } = settings.deploymentConfiguration;
  checkRange("desiredCount", desiredCount, 0, MOST_TASKS);
  checkRange("minimumHealthyPercent", minimumHealthyPercent, 0, 100);
  if (maximumPercent < 100) throw invalid("maximumPercent must be at least 100.");
  if (maximumPercent === 100 && minimumHealthyPercent === 100) {
    throw invalid("Both maximumPercent and minimumHealthyPercent cannot be 100 as this will block deployments.");
  }
  if (maximumPercent === 100 && changes.availabilityZoneRebalancing === "ENABLED") {
    throw invalid(
      "Availability Zone Rebalancing does not support maximumPercent <= 100 % as deployment configuration.",
    );
  }
  if (settings.healthCheckGracePeriodSeconds < 0) throw invalid("healthCheckGracePeriodSeconds cannot be negative.");
  const { bakeTimeInMinutes, linearConfiguration, canaryConfiguration } = changes.deploymentConfiguration ?? {};
  checkRange("bakeTimeInMinutes", bakeTimeInMinutes, 0, MINUTES_PER_DAY);
  checkRange("stepPercent", linearConfiguration?.stepPercent, 3, 100);
  checkRange("stepBakeTimeInMinutes", linearConfiguration?.stepBakeTimeInMinutes, 0, MINUTES_PER_DAY);
  checkRange("canaryPercent", canaryConfiguration?.canaryPercent, 0.1, 100);
  checkRange("canaryBakeTimeInMinutes", canaryConfiguration?.canaryBakeTimeInMinutes, 0, MINUTES_PER_DAY);
  const { type, value } = deploymentCircuitBreaker?.thresholdConfiguration ?? {};
  checkRange("The circuit breaker's threshold", value, 1, type === "COUNT" ? 2 ** 31 - 1 : 100);
}
