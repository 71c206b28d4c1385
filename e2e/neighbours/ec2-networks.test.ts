import { EC2 } from "@aws-sdk/client-ec2";
import { describe, expect, it } from "vitest";
import { connect, refusal } from "../support/clients.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

async function newVpc() {
  const ec2 = connect(EC2, slipway);
  const { VpcId } = (await ec2.createVpc({ CidrBlock: "10.0.0.0/16" })).Vpc;
  const { SubnetId } = (await ec2.createSubnet({ VpcId, CidrBlock: "10.0.0.0/24" })).Subnet;
  const remove = async () => {
    await ec2.deleteSubnet({ SubnetId });
    await ec2.deleteVpc({ VpcId });
  };
  return { ec2, VpcId, SubnetId, remove, Filters: [{ Name: "vpc-id", Values: [VpcId] }] };
}

describe.concurrent("the parts of a VPC", () => {
  it("has a default network ACL, whose entries can change and whose subnets can move", async () => {
    const { ec2, VpcId, SubnetId, Filters, remove } = await newVpc();
    const acls = async () => (await ec2.describeNetworkAcls({ Filters })).NetworkAcls;
    const [{ NetworkAclId, IsDefault, Associations }] = await acls();
    expect([IsDefault, Associations]).toMatchObject([true, [{ SubnetId }]]);
    const entry = { NetworkAclId, RuleNumber: 100, Egress: false, Protocol: "tcp", RuleAction: "deny" };
    Object.assign(entry, { CidrBlock: "10.0.0.0/8", PortRange: { From: 22, To: 22 } });
    expect((await refusal(ec2.createNetworkAclEntry(entry))).name).toBe("NetworkAclEntryAlreadyExists");
    await ec2.replaceNetworkAclEntry(entry);
    await ec2.deleteNetworkAclEntry({ NetworkAclId, RuleNumber: 100, Egress: true });
    expect((await acls())[0].Entries).toMatchObject([
      { Protocol: "6" },
      { RuleNumber: 32_767 },
      { RuleNumber: 32_767 },
    ]);

    const other = { NetworkAclId: (await ec2.createNetworkAcl({ VpcId })).NetworkAcl.NetworkAclId };
    const AssociationId = Associations[0].NetworkAclAssociationId;
    const { NewAssociationId } = await ec2.replaceNetworkAclAssociation({ ...other, AssociationId });
    expect((await refusal(ec2.deleteNetworkAcl(other))).name).toBe("DependencyViolation");
    await ec2.replaceNetworkAclAssociation({ NetworkAclId, AssociationId: NewAssociationId });
    await ec2.deleteNetworkAcl(other);
    await remove();
    expect(await acls()).toEqual([]);
  });

  it("keeps endpoints to AWS's services", async () => {
    const { ec2, VpcId, SubnetId, Filters, remove } = await newVpc();
    const ServiceName = "com.amazonaws.us-east-1.ecr.api";
    expect((await ec2.describeVpcEndpointServices({})).ServiceNames).toContain(ServiceName);
    expect((await refusal(ec2.createVpcEndpoint({ VpcId, ServiceName }))).name).toBe("InvalidParameter");
    const { VpcEndpointId } = (await ec2.createVpcEndpoint({ VpcId, ServiceName, VpcEndpointType: "Interface" }))
      .VpcEndpoint;
    await ec2.modifyVpcEndpoint({ VpcEndpointId, AddSubnetIds: [SubnetId] });
    expect((await ec2.describeVpcEndpoints({ Filters })).VpcEndpoints).toMatchObject([
      { State: "available", SubnetIds: [SubnetId], Groups: [{ GroupName: "default" }] },
    ]);
    expect((await ec2.deleteVpcEndpoints({ VpcEndpointIds: [VpcEndpointId, "vpce-1"] })).Unsuccessful).toMatchObject([
      { ResourceId: "vpce-1" },
    ]);
    await remove();
  });

  it("keeps DHCP options, which cannot be deleted while a VPC has them", async () => {
    const { ec2, VpcId, Filters } = await newVpc();
    const DhcpConfigurations = [{ Key: "domain-name", Values: ["ec2.internal"] }];
    const { DhcpOptionsId } = (await ec2.createDhcpOptions({ DhcpConfigurations })).DhcpOptions;
    await ec2.associateDhcpOptions({ VpcId, DhcpOptionsId });
    expect((await ec2.describeVpcs({ Filters })).Vpcs).toMatchObject([{ DhcpOptionsId }]);
    expect((await ec2.describeDhcpOptions({ DhcpOptionsIds: [DhcpOptionsId] })).DhcpOptions).toMatchObject([
      { DhcpConfigurations: [{ Key: "domain-name", Values: [{ Value: "ec2.internal" }] }] },
    ]);
    expect((await refusal(ec2.deleteDhcpOptions({ DhcpOptionsId }))).name).toBe("DependencyViolation");
    await ec2.associateDhcpOptions({ VpcId, DhcpOptionsId: "default" });
    await ec2.deleteDhcpOptions({ DhcpOptionsId });
  });
});
