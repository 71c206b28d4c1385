import { AwsError } from "../errors.ts";
import { model } from "../generated/application-autoscaling-model.ts";
import type { Operations, Shapes } from "../generated/application-autoscaling-types.ts";
import { defineService } from "../service.ts";

export const autoScalingService = defineService<Operations, Shapes>({
  signingName: "application-autoscaling",
  model,
  maxBodyBytes: 128 * 1024,
  resourceMembers: { ResourceARN: String },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
});
