import { ec2Service } from "@slipway/aws-protocol/ec2";
import { allBut, tagsFrom, toInput } from "@slipway/resource-types";
import { defineType, type Subject } from "./define-type.ts";
import { ownedBy, tagged, ec2Tagging as tagging, where } from "./tags.ts";

/** By the owner's tag, since a released address can be given to somebody else. */
const addressOf = async (subject: Subject) => (await subject.ec2("DescribeAddresses", ownedBy(subject))).Addresses?.[0];

const elasticIp = defineType((properties) => toInput(ec2Service, "AllocateAddress", properties), {
  attributes: ["AllocationId", "PublicIp"],
  tagging,
  isReplacedBy: allBut("Domain", "Tags"),
  search: async (subject) => (await addressOf(subject))?.PublicIp,
  async find(subject) {
    const { PublicIp, AllocationId, Tags } = (await addressOf(subject)) ?? {};
    if (!PublicIp) return undefined;
    return { id: PublicIp, arn: AllocationId, attributes: { AllocationId, PublicIp }, tags: tagsFrom(Tags) };
  },
  create: async (subject) =>
    (await subject.ec2("AllocateAddress", { ...subject.spec, ...tagged(subject, "elastic-ip") })).PublicIp,
  delete: ({ ec2, arn }) => ec2("ReleaseAddress", { AllocationId: arn }),
});

/** An upstream's EC2 goes on listing those that it has deleted. */
async function gatewayOf({ ec2 }: Subject, { Filters }: ReturnType<typeof where>) {
  return (await ec2("DescribeNatGateways", { Filter: Filters })).NatGateways?.find(({ State }) => State !== "deleted");
}

const natGateway = defineType((properties) => toInput(ec2Service, "CreateNatGateway", properties), {
  attributes: ["NatGatewayId"],
  tagging,
  isReplacedBy: allBut("Tags"),
  search: async (subject) => (await gatewayOf(subject, ownedBy(subject)))?.NatGatewayId,
  async find(subject) {
    const { id } = subject;
    const detail = await gatewayOf(subject, where("nat-gateway-id", id));
    return detail && { id, attributes: { NatGatewayId: id }, tags: tagsFrom(detail.Tags) };
  },
  create: async (subject) =>
    (await subject.ec2("CreateNatGateway", { ...subject.spec, ...tagged(subject, "natgateway") })).NatGateway
      ?.NatGatewayId,
  delete: ({ ec2, id }) => ec2("DeleteNatGateway", { NatGatewayId: id }),
});

export const EC2_NAT_TYPES = { "AWS::EC2::EIP": elasticIp, "AWS::EC2::NatGateway": natGateway };
