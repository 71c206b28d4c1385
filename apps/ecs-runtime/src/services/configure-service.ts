import { type Ecs, ecsErrors } from "@slipway/aws-protocol";
import { launchTypeOfSpec, type Service } from "@slipway/ecs-state";
import { type Faults, rangeFaults, refuseFirst } from "../faults.ts";

const MOST_TASKS = 5_000;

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
  refuseFirst(isDaemon ? daemonFaults(configured, changes) : [], ecsErrors.invalidParameter);
  refuseFirst(settingFaults(configured, changes), ecsErrors.invalidParameter);
  return configured;
}

function* daemonFaults({ spec, controller, settings }: Service, changes: Changes): Faults {
  if (changes.desiredCount) {
    yield "The daemon scheduling strategy does not support a desired count for services. Remove the desired count value and try again";
  }
  if (launchTypeOfSpec(spec) === "FARGATE") yield "The daemon scheduling strategy is not supported with Fargate.";
  if (controller !== "ECS") yield "The daemon scheduling strategy needs the ECS deployment controller.";
  if (settings.placementStrategy.length > 0)
    yield "The daemon scheduling strategy does not support placement strategies.";
  if (settings.deploymentConfiguration.maximumPercent !== 100) yield "maximumPercent must be 100 for a daemon service.";
}

function* settingFaults({ desiredCount, settings }: Service, changes: Changes): Faults {
  const { minimumHealthyPercent, maximumPercent = 200, deploymentCircuitBreaker } = settings.deploymentConfiguration;
  yield* rangeFaults("desiredCount", desiredCount, 0, MOST_TASKS);
  yield* rangeFaults("minimumHealthyPercent", minimumHealthyPercent, 0, 100);
  if (maximumPercent < 100) yield "maximumPercent must be at least 100.";
  if (maximumPercent === 100 && minimumHealthyPercent === 100) {
    yield "Both maximumPercent and minimumHealthyPercent cannot be 100 as this will block deployments.";
  }
  if (maximumPercent === 100 && changes.availabilityZoneRebalancing === "ENABLED") {
    yield "Availability Zone Rebalancing does not support maximumPercent <= 100 % as deployment configuration.";
  }
  if (settings.healthCheckGracePeriodSeconds < 0) yield "healthCheckGracePeriodSeconds cannot be negative.";
  const { type, value } = deploymentCircuitBreaker?.thresholdConfiguration ?? {};
  yield* rangeFaults("The circuit breaker's threshold", value, 1, type === "COUNT" ? 2 ** 31 - 1 : 100);
}
