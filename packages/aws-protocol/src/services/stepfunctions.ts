import { AwsError } from "../errors.ts";
import { model } from "../generated/stepfunctions-model.ts";
import type { Operations, Shapes } from "../generated/stepfunctions-types.ts";
import { defineService } from "../service.ts";

export const stepFunctionsService = defineService<Operations, Shapes>({
  signingName: "states",
  model,
  maxBodyBytes: 4 * 1024 * 1024,
  resourceMembers: {
    stateMachineArn: String,
    stateMachineVersionArn: String,
    stateMachineAliasArn: String,
    executionArn: String,
    activityArn: String,
    mapRunArn: String,
    resourceArn: String,
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
});
