import { AwsError } from "../errors.ts";
import { model } from "../generated/sts-model.ts";
import type { Operations, Shapes } from "../generated/sts-types.ts";
import { defineService } from "../service.ts";

export const stsService = defineService<Operations, Shapes>({
  signingName: "sts",
  model,
  maxBodyBytes: 64 * 1024,
  resourceMembers: {
    RoleArn: String,
  },
  refuse: ({ message }) => new AwsError("ValidationError", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
