import type { Ec2 } from "@slipway/aws-protocol";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import { toPlain, unless } from "@slipway/resource-types";
import { customResource } from "./custom-resource.ts";

const OUTWARD: Ec2.IpPermission[] = [{ IpProtocol: "-1", IpRanges: [{ CidrIp: "0.0.0.0/0" }] }];
const inward = (GroupId: string): Ec2.IpPermission[] => [{ IpProtocol: "-1", UserIdGroupPairs: [{ GroupId }] }];

/** Takes from a VPC's default group the two rules that it is born with, and gives them back when it is deleted. */
export const restrictDefaultSecurityGroup = customResource(
  { ec2: ec2Service },
  (properties) =>
    toPlain({ DefaultSecurityGroupId: "text", Account: "text" }, properties, { required: ["DefaultSecurityGroupId"] }),
  {
    replacedBy: ["DefaultSecurityGroupId"],
    async apply({ ec2, spec: { DefaultSecurityGroupId: GroupId = "" } }) {
      const absent = "InvalidPermission.NotFound";
      await unless(absent, ec2("RevokeSecurityGroupEgress", { GroupId, IpPermissions: OUTWARD }));
      await unless(absent, ec2("RevokeSecurityGroupIngress", { GroupId, IpPermissions: inward(GroupId) }));
    },
    async delete({ ec2, spec: { DefaultSecurityGroupId: GroupId = "" } }) {
      const needless = ["InvalidPermission.Duplicate", "InvalidGroup.NotFound"];
      await unless(needless, ec2("AuthorizeSecurityGroupEgress", { GroupId, IpPermissions: OUTWARD }));
      await unless(needless, ec2("AuthorizeSecurityGroupIngress", { GroupId, IpPermissions: inward(GroupId) }));
    },
  },
);
