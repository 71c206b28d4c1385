import { AwsError } from "../errors.ts";
import { model } from "../generated/ssm-model.ts";
import type { Operations, Shapes } from "../generated/ssm-types.ts";
import { defineService } from "../service.ts";

/** A version or label after the name is no part of the ARN. */
const parameter = (name: string) => `parameter/${name.replace(/^\/|:.*/gs, "")}`;

export const ssmService = defineService<Operations, Shapes>({
  signingName: "ssm",
  model,
  maxBodyBytes: 256 * 1024,
  resourceMembers: {
    Name: parameter,
    Names: parameter,
    Path: parameter,
    ResourceId: parameter,
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
  secretMembers: ["Value"],
});
