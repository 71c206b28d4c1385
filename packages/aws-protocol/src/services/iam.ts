import { AwsError } from "../errors.ts";
import { model } from "../generated/iam-model.ts";
import type { Operations, Shapes } from "../generated/iam-types.ts";
import { defineService, prefixedBy } from "../service.ts";

export const iamService = defineService<Operations, Shapes>({
  signingName: "iam",
  model,
  maxBodyBytes: 1024 * 1024,
  resourceMembers: {
    RoleName: prefixedBy("role/"),
    InstanceProfileName: prefixedBy("instance-profile/"),
    PolicyArn: String,
  },
  refuse: ({ message }) => new AwsError("ValidationError", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
