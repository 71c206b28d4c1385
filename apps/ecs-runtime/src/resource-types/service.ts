import { isDeepStrictEqual } from "node:util";
import { type Ecs, ecsService } from "@slipway/aws-protocol";
import { anyOf, lowerTags, resourceFault, tagsFrom, toInput, toPlain, unless } from "@slipway/resource-types";
import { defineType, type Subject } from "./define-type.ts";
import { ecsTagging as tagging } from "./tags.ts";

/** UpdateService leaves alone what it does not name, so what the template dropped is sent as its default. */
function defaultsFor(before: Ecs.CreateServiceRequest): Partial<Ecs.UpdateServiceRequest> {
  const isDaemon = before.schedulingStrategy === "DAEMON";
  const emptied = Object.entries(before).flatMap(([member, value]): [string, unknown][] => {
    if (Array.isArray(value)) return [[member, []]];
    return typeof value === "boolean" ? [[member, false]] : [];
  });
  return {
    ...Object.fromEntries(emptied),
    healthCheckGracePeriodSeconds: before.healthCheckGracePeriodSeconds && 0,
    propagateTags: before.propagateTags && "NONE",
    serviceConnectConfiguration: before.serviceConnectConfiguration && { enabled: false },
    deploymentConfiguration: before.deploymentConfiguration && {
      maximumPercent: isDaemon ? 100 : 200,
      minimumHealthyPercent: isDaemon ? 0 : 100,
      deploymentCircuitBreaker: { enable: false, rollback: false },
      strategy: "ROLLING",
      bakeTimeInMinutes: 0,
      alarms: before.deploymentConfiguration.alarms && { alarmNames: [], enable: false, rollback: false },
    },
  };
}

async function serviceOf({ ecs, name, spec }: Subject<{ input: { cluster?: string } }>) {
  const call = ecs("DescribeServices", { cluster: spec.input.cluster, services: [name], include: ["TAGS"] });
  const answer = await unless(["ClusterNotFoundException", "InvalidParameterException"], call);
  return answer?.services?.find(({ status }) => status !== "INACTIVE");
}

export const service = defineType(
  ({ ForceNewDeployment, ...properties }) => ({
    input: toInput(ecsService, "CreateService", properties),
    force: toPlain({ EnableForceNewDeployment: "boolean", ForceNewDeploymentNonce: "text" }, ForceNewDeployment, {
      path: "#/ForceNewDeployment",
    }),
  }),
  {
    name: { property: "ServiceName", mostLength: 255 },
    attributes: ["Name", "ServiceArn"],
    tagging,
    isReplacedBy: anyOf("Cluster", "LaunchType", "Role", "SchedulingStrategy"),
    async find(subject) {
      const { serviceArn, tags, status } = (await serviceOf(subject)) ?? {};
      if (!serviceArn) return undefined;
      const attributes = { Name: subject.name, ServiceArn: serviceArn };
      return { id: serviceArn, attributes, tags: tagsFrom(tags), isDeleting: status === "DRAINING" };
    },
    create({ ecs, spec: { input }, tags }) {
      const desiredCount = input.desiredCount ?? (input.schedulingStrategy === "DAEMON" ? undefined : 1);
      return ecs("CreateService", { ...input, desiredCount, tags: lowerTags(tags) });
    },
    update({ ecs, name, spec: { input, force } }, before) {
      const { serviceName: _, launchType: __, role: ___, schedulingStrategy: ____, ...settings } = input;
      const defaults = defaultsFor(before.input);
      const movesProviders = !isDeepStrictEqual(input.capacityProviderStrategy, before.input.capacityProviderStrategy);
      return ecs("UpdateService", {
        ...defaults,
        ...settings,
        deploymentConfiguration: { ...defaults.deploymentConfiguration, ...settings.deploymentConfiguration },
        service: name,
        forceNewDeployment: force.EnableForceNewDeployment || movesProviders,
      });
    },
    async isReady(subject) {
      const detail = await serviceOf(subject);
      if (detail?.status !== "ACTIVE") throw resourceFault("The service was deleted before it became stable.");
      // Its tasks come from task sets, which can be made only once it exists.
      if (detail.deploymentController?.type === "EXTERNAL") return true;
      const { deployments = [], runningCount, desiredCount } = detail;
      const primary = deployments.find(({ status }) => status === "PRIMARY");
      // After ECS has rolled a deployment back, the service looks as healthy as ever.
      const { serviceDeployments: [latest] = [] } = await subject.ecs("ListServiceDeployments", {
        cluster: subject.spec.input.cluster,
        service: subject.name,
        createdAt: { after: subject.beganAtMs / 1000 },
      });
      if (primary?.rolloutState === "FAILED" || latest?.status?.startsWith("ROLLBACK_")) {
        throw resourceFault("Error occurred during operation 'ECS Deployment Circuit Breaker was triggered'.");
      }
      return deployments.length <= 1 && runningCount === desiredCount && primary?.rolloutState !== "IN_PROGRESS";
    },
    delete: ({ ecs, name, spec }) => ecs("DeleteService", { cluster: spec.input.cluster, service: name, force: true }),
  },
);
