import { ServiceDiscovery } from "@aws-sdk/client-servicediscovery";
import { describe, expect, it } from "vitest";
import { TestStack } from "../cloudformation/stacks.ts";
import { connect, refusal } from "../support/clients.ts";
import { createService, eventually, registerScript, SERVE } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const cloudMap = () => connect(ServiceDiscovery, slipway, { disableHostPrefix: true });

async function createRegistry(Name) {
  const { OperationId } = await cloudMap().createHttpNamespace({ Name });
  const NamespaceId = (await cloudMap().getOperation({ OperationId })).Operation.Targets.NAMESPACE;
  const { Service } = await cloudMap().createService({ Name: "api", NamespaceId, HealthCheckCustomConfig: {} });
  const discover = async (more) =>
    (await cloudMap().discoverInstances({ NamespaceName: Name, ServiceName: "api", ...more })).Instances;
  return { ...Service, discover };
}

describe.concurrent("Cloud Map", () => {
  it("discovers instances by their health and attributes, and keeps what is in use", async () => {
    const { Id: ServiceId, NamespaceId, discover } = await createRegistry("by-hand");
    for (const stage of ["blue", "green"])
      await cloudMap().registerInstance({ ServiceId, InstanceId: stage, Attributes: { stage } });
    await cloudMap().updateInstanceCustomHealthStatus({ ServiceId, InstanceId: "blue", Status: "UNHEALTHY" });
    const ids = async (more) => (await discover(more)).map(({ InstanceId }) => InstanceId);
    expect(await ids()).toEqual(["green"]);
    expect(await ids({ HealthStatus: "HEALTHY_OR_ELSE_ALL", QueryParameters: { stage: "blue" } })).toEqual(["blue"]);
    expect(await ids({ HealthStatus: "ALL", OptionalParameters: { stage: "red" } })).toEqual(["blue", "green"]);
    expect((await refusal(cloudMap().deleteService({ Id: ServiceId }))).name).toBe("ResourceInUse");
    expect((await refusal(cloudMap().deleteNamespace({ Id: NamespaceId }))).name).toBe("ResourceInUse");
    expect((await refusal(cloudMap().createHttpNamespace({ Name: "by-hand" }))).name).toBe("NamespaceAlreadyExists");
  });

  it("has a service's tasks for as long as they run", async () => {
    const { Arn: registryArn, discover } = await createRegistry("tasks");
    const taskDefinition = await registerScript(slipway, SERVE, { portMappings: [{ containerPort: 80 }] });
    const inRegistry = (registryArn) => ({
      taskDefinition,
      serviceRegistries: [{ registryArn, containerName: "main", containerPort: 80 }],
    });
    expect((await refusal(createService(slipway, inRegistry(`${registryArn}0`)))).message).toMatch(/was not found/);
    const service = await createService(slipway, inRegistry(registryArn));
    const Attributes = { ECS_SERVICE_NAME: service.name, AWS_INSTANCE_PORT: "80" };
    const [{ InstanceId }] = await eventually(discover, [{ HealthStatus: "HEALTHY", Attributes }]);
    await slipway.ecs.stopTask({ task: InstanceId });
    await eventually(discover, [{ InstanceId: expect.not.stringMatching(InstanceId) }]);
    await service.delete();
    await eventually(() => discover({ HealthStatus: "ALL" }), []);
  });

  it("has the namespace that a cluster names for Service Connect", async () => {
    await slipway.ecs.createCluster({ clusterName: "connected", serviceConnectDefaults: { namespace: "shop" } });
    const { Namespaces } = await cloudMap().listNamespaces({ Filters: [{ Name: "NAME", Values: ["shop"] }] });
    expect(Namespaces).toMatchObject([{ Type: "HTTP" }]);
  });

  it("is made, changed and deleted by a stack", async () => {
    const type = (name, Properties) => ({ Type: `AWS::ServiceDiscovery::${name}`, Properties });
    const NamespaceId = { "Fn::GetAtt": ["Namespace", "Id"] };
    const template = (TTL) => ({
      Resources: {
        Namespace: type("PrivateDnsNamespace", { Name: "stack.local", Vpc: "vpc-1", Description: `${TTL}` }),
        Service: type("Service", { NamespaceId, DnsConfig: { NamespaceId, DnsRecords: [{ Type: "A", TTL }] } }),
        Instance: type("Instance", {
          ServiceId: { Ref: "Service" },
          InstanceAttributes: { AWS_INSTANCE_IPV4: `192.0.2.${TTL}` },
        }),
      },
    });
    const stack = new TestStack(slipway, { account: "111111111111" });
    expect(await stack.create(template(1))).toBe("CREATE_COMPLETE");
    expect(await stack.update(template(2))).toBe("UPDATE_COMPLETE");
    const there = connect(ServiceDiscovery, slipway, { account: "111111111111" });
    expect((await there.listServices({})).Services).toMatchObject([
      { InstanceCount: 1, DnsConfig: { DnsRecords: [{ TTL: 2 }] } },
    ]);
    expect(await stack.delete()).toBe("DELETE_COMPLETE");
    expect((await there.listNamespaces({})).Namespaces).toEqual([]);
  });
});
