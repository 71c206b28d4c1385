import { AwsError } from "../errors.ts";
import { model } from "../generated/elbv2-model.ts";
import type { Operations, Shapes } from "../generated/elbv2-types.ts";
import { defineService } from "../service.ts";

export const elbService = defineService<Operations, Shapes>({
  signingName: "elasticloadbalancing",
  model,
  maxBodyBytes: 1024 * 1024,
  secretMembers: ["ClientSecret"],
  resourceMembers: { LoadBalancerArn: String, TargetGroupArn: String, ListenerArn: String, RuleArn: String },
  refuse: ({ message }) => new AwsError("ValidationError", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
