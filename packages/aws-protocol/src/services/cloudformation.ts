import { AwsError } from "../errors.ts";
import { model } from "../generated/cloudformation-model.ts";
import type { Operations, Shapes } from "../generated/cloudformation-types.ts";
import { defineService } from "../service.ts";

export const cloudFormationService = defineService<Operations, Shapes>({
  signingName: "cloudformation",
  model,
  maxBodyBytes: 4 * 1024 * 1024,
  resourceMembers: {
    StackName: (name) => `stack/${name}/*`,
  },
  refuse: ({ message }) => new AwsError("ValidationError", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
