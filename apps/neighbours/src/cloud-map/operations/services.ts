import { AwsError, type CloudMap, pageOfIndex, refusal } from "@slipway/aws-protocol";
import { cloudMapService } from "@slipway/aws-protocol/servicediscovery";
import {
  idFrom,
  type Namespace,
  type Registry,
  registries,
  registriesIn,
  registryArnOf,
} from "@slipway/discovery-state";
import type { Reader } from "@slipway/store";
import type { CloudMapOperation as Operation } from "../../operation.ts";
import { addTags } from "../../tags.ts";
import { inUse, invalid, pageRequest, passes, registryNamed, requireNamespace, requireRegistry } from "../find.ts";
import { instancesOf } from "../instance.ts";
import { addReceipt } from "../receipt.ts";

const MOST_ATTRIBUTES = 30;
const RECORD_SETS = ["A", "AAAA", "A,AAAA", "SRV", "A,SRV", "AAAA,SRV", "A,AAAA,SRV", "CNAME"];

const typesOf = (records: CloudMap.DnsRecord[] = []) => String(records.map(({ Type }) => Type).sort());

async function toWire(reader: Reader, registry: Registry): Promise<CloudMap.Service> {
  const { scope, id, namespaceId: NamespaceId, dns } = registry;
  return {
    Id: id,
    Arn: registryArnOf(registry),
    ResourceOwner: scope.account,
    CreatedByAccount: scope.account,
    Name: registry.name,
    NamespaceId,
    Description: registry.description,
    InstanceCount: await reader.size(instancesOf(id)),
    DnsConfig: dns && { NamespaceId, ...dns },
    Type: dns ? "DNS_HTTP" : "HTTP",
    HealthCheckCustomConfig: registry.customHealth,
    CreateDate: registry.createdAtMs / 1000,
    CreatorRequestId: registry.creatorRequestId,
  };
}

function refuseHealthCheck({ HealthCheckConfig }: CloudMap.ServiceChange): void {
  if (HealthCheckConfig)
    throw cloudMapService.notBuilt("Slipway has no Route 53 health checks. Use HealthCheckCustomConfig.");
}

function dnsOf({ DnsConfig, Type }: CloudMap.CreateServiceRequest, namespace: Namespace): Registry["dns"] {
  if (!DnsConfig) return undefined;
  const { RoutingPolicy = "MULTIVALUE", DnsRecords } = DnsConfig;
  if (namespace.type === "HTTP" || Type === "HTTP")
    throw invalid("An HTTP namespace or service cannot have a DnsConfig.");
  if (!RECORD_SETS.includes(typesOf(DnsRecords))) throw invalid("The combination of DNS record types is not valid.");
  if (typesOf(DnsRecords) === "CNAME" && RoutingPolicy !== "WEIGHTED")
    throw invalid("A CNAME record needs the WEIGHTED routing policy.");
  return { RoutingPolicy, DnsRecords };
}

export const createService: Operation<"CreateService"> = async (input, { store, scope }) => {
  const { Name: name, CreatorRequestId: creatorRequestId, NamespaceId = input.DnsConfig?.NamespaceId } = input;
  if (!NamespaceId) throw invalid("NamespaceId must be specified.");
  refuseHealthCheck(input);
  const registry = await store.transact(async (tx) => {
    const namespace = await requireNamespace(tx, scope, NamespaceId);
    await tx.guardedSize(registriesIn(scope, namespace.id));
    const existing = await registryNamed(tx, namespace, name);
    if (creatorRequestId && existing?.creatorRequestId === creatorRequestId) return existing;
    if (existing) {
      const members = { ServiceId: existing.id, CreatorRequestId: existing.creatorRequestId };
      throw new AwsError("ServiceAlreadyExists", "Service already exists.", { members });
    }
    return tx.put(registries, {
      ...{ scope, id: idFrom("srv", store.newId()), namespaceId: namespace.id, name, creatorRequestId },
      description: input.Description,
      dns: dnsOf(input, namespace),
      customHealth: input.HealthCheckCustomConfig && { FailureThreshold: 1, ...input.HealthCheckCustomConfig },
      tags: addTags([], input.Tags, invalid),
      ...{ attributes: [], revision: 0, createdAtMs: tx.nowMs },
    });
  });
  return { Service: await toWire(store, registry) };
};

export const updateService: Operation<"UpdateService"> = ({ Id, Service: change }, context) =>
  context.store.transact(async (tx) => {
    refuseHealthCheck(change);
    const registry = await requireRegistry(tx, context.scope, Id);
    const { dns } = registry;
    const DnsRecords = change.DnsConfig?.DnsRecords ?? dns?.DnsRecords ?? [];
    if (typesOf(DnsRecords) !== typesOf(dns?.DnsRecords)) throw invalid("Only the TTL of a DNS record can be changed.");
    tx.put(registries, { ...registry, description: change.Description, dns: dns && { ...dns, DnsRecords } });
    return addReceipt(tx, context, "UPDATE_SERVICE", { SERVICE: registry.id });
  });

export const getService: Operation<"GetService"> = async ({ Id }, { store, scope }) => ({
  Service: await toWire(store, await requireRegistry(store, scope, Id)),
});

export const listServices: Operation<"ListServices"> = async (input, { store, scope }) => {
  const { items, nextToken } = await pageOfIndex(store, registries, registriesIn(scope), {
    ...pageRequest(input),
    where: ({ namespaceId }) => passes(input.Filters, { NAMESPACE_ID: namespaceId, RESOURCE_OWNER: "SELF" }),
  });
  return { Services: await Promise.all(items.map((each) => toWire(store, each))), NextToken: nextToken };
};

export const deleteService: Operation<"DeleteService"> = ({ Id }, { store, scope }) =>
  store.transact(async (tx) => {
    const registry = await requireRegistry(tx, scope, Id);
    if ((await tx.size(instancesOf(registry.id))) > 0)
      throw inUse("Service contains registered instances; delete the instances before deleting the service");
    tx.delete(registries, registry);
    return {};
  });

export const getServiceAttributes: Operation<"GetServiceAttributes"> = async ({ ServiceId }, { store, scope }) => {
  const registry = await requireRegistry(store, scope, ServiceId);
  const Attributes = Object.fromEntries(registry.attributes);
  return { ServiceAttributes: { ServiceArn: registryArnOf(registry), ResourceOwner: scope.account, Attributes } };
};

export const updateServiceAttributes: Operation<"UpdateServiceAttributes"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const registry = await requireRegistry(tx, scope, input.ServiceId);
    const attributes = [...new Map([...registry.attributes, ...Object.entries(input.Attributes)])];
    if (attributes.length > MOST_ATTRIBUTES)
      throw refusal("ServiceAttributesLimitExceededException")(
        `A service can have at most ${MOST_ATTRIBUTES} attributes.`,
      );
    tx.put(registries, { ...registry, attributes });
    return {};
  });

export const deleteServiceAttributes: Operation<"DeleteServiceAttributes"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const registry = await requireRegistry(tx, scope, input.ServiceId);
    tx.put(registries, {
      ...registry,
      attributes: registry.attributes.filter(([key]) => !input.Attributes.includes(key)),
    });
    return {};
  });
