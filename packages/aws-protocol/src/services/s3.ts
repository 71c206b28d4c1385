import { AwsError } from "../errors.ts";
import { model } from "../generated/s3-model.ts";
import type { Operations, Shapes } from "../generated/s3-types.ts";
import { defineService } from "../service.ts";

export const s3Service = defineService<Operations, Shapes>({
  signingName: "s3",
  model,
  maxBodyBytes: 2 * 1024 * 1024,
  refuse: ({ kind, message }) => new AwsError(kind === "malformed" ? "MalformedXML" : "InvalidArgument", message),
  notBuilt: (message) => new AwsError("NotImplemented", message, { status: 501 }),
});
