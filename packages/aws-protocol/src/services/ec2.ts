import { AwsError } from "../errors.ts";
import { model } from "../generated/ec2-model.ts";
import type { Operations, Shapes } from "../generated/ec2-types.ts";
import { defineService, prefixedBy } from "../service.ts";

export const ec2Service = defineService<Operations, Shapes>({
  signingName: "ec2",
  model,
  maxBodyBytes: 1024 * 1024,
  resourceMembers: {
    VpcId: prefixedBy("vpc/"),
    SubnetId: prefixedBy("subnet/"),
    GroupId: prefixedBy("security-group/"),
    RouteTableId: prefixedBy("route-table/"),
    InternetGatewayId: prefixedBy("internet-gateway/"),
    NatGatewayId: prefixedBy("natgateway/"),
  },
  throttled: { code: "RequestLimitExceeded", status: 503, message: "Request limit exceeded." },
  failed: { code: "InternalError", status: 500, message: "An internal error has occurred" },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "missing" ? "MissingParameter" : "InvalidParameterValue", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
