import { AwsError } from "../errors.ts";
import { model } from "../generated/sqs-model.ts";
import type { Operations, Shapes } from "../generated/sqs-types.ts";
import { defineService } from "../service.ts";

export const sqsService = defineService<Operations, Shapes>({
  signingName: "sqs",
  model,
  maxBodyBytes: 2 * 1024 * 1024,
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperation", message),
});
