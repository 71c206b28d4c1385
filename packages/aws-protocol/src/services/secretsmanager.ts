import { AwsError } from "../errors.ts";
import { model } from "../generated/secretsmanager-model.ts";
import type { Operations, Shapes } from "../generated/secretsmanager-types.ts";
import { defineService, prefixedBy } from "../service.ts";

export const secretsManagerService = defineService<Operations, Shapes>({
  signingName: "secretsmanager",
  model,
  maxBodyBytes: 1024 * 1024,
  resourceMembers: {
    SecretId: prefixedBy("secret:"),
    SecretIdList: prefixedBy("secret:"),
    Name: prefixedBy("secret:"),
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
  secretMembers: ["SecretString", "SecretBinary"],
});
