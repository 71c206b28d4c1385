import { AwsError } from "../errors.ts";
import { model } from "../generated/ec2-model.ts";
import type { Operations, Shapes } from "../generated/ec2-types.ts";
import { defineService } from "../service.ts";

export const ec2Service = defineService<Operations, Shapes>({
  signingName: "ec2",
  model,
  maxBodyBytes: 1024 * 1024,
  refuse: ({ kind, message }) =>
    new AwsError(kind === "missing" ? "MissingParameter" : "InvalidParameterValue", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
