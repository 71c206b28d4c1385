import { AwsError } from "../errors.ts";
import { model } from "../generated/ecs-model.ts";
import type { Operations, Shapes } from "../generated/ecs-types.ts";
import { defineService } from "../service.ts";

export const ecsErrors = {
  client: (message: string) => new AwsError("ClientException", message),
  invalidParameter: (message: string) => new AwsError("InvalidParameterException", message),
  clusterNotFound: () => new AwsError("ClusterNotFoundException", "Cluster not found."),
  clusterInactive: () => new AwsError("ClusterNotFoundException", "The referenced cluster was inactive."),
  clusterContainsTasks: () =>
    new AwsError("ClusterContainsTasksException", "The Cluster cannot be deleted while Tasks are active."),
  serviceNotFound: () => new AwsError("ServiceNotFoundException", "Service not found."),
  serviceNotActive: () => new AwsError("ServiceNotActiveException", "Service was not ACTIVE."),
  clusterContainsServices: () =>
    new AwsError("ClusterContainsServicesException", "The Cluster cannot be deleted while Services are active."),
  resourceNotFound: (message: string) => new AwsError("ResourceNotFoundException", message),
  platformUnknown: () => new AwsError("PlatformUnknownException", "The specified platform does not exist."),
  conflict: (message: string, resourceIds: string[]) =>
    new AwsError("ConflictException", message, { members: { resourceIds } }),
  badToken: () => new AwsError("InvalidParameterException", "Invalid token."),
};

export const ecsService = defineService<Operations, Shapes>({
  signingName: "ecs",
  model,
  maxBodyBytes: 1024 * 1024,
  refuse: ({ kind, message }) =>
    kind === "malformed" ? new AwsError("SerializationException", message) : ecsErrors.invalidParameter(message),
  notBuilt: (message) => new AwsError("UnsupportedFeatureException", message),
});
