import type { CloudMap } from "@slipway/aws-protocol";
import { cloudMapService } from "@slipway/aws-protocol/servicediscovery";
import {
  allBut,
  anyOf,
  dropped,
  type Fields,
  isFields,
  type Subject as SubjectWith,
  type Tagging,
  tagsFrom,
  toInput,
  typesCalling,
  unless,
  upperTags,
} from "@slipway/resource-types";

const SERVICES = { cloudMap: cloudMapService };
const defineType = typesCalling(SERVICES);
type Subject = SubjectWith<unknown, typeof SERVICES>;

const tagging: Tagging<typeof SERVICES> = {
  form: "list",
  add: ({ cloudMap, arn }, tags) => cloudMap("TagResource", { ResourceARN: arn, Tags: upperTags(tags) }),
  remove: ({ cloudMap, arn }, TagKeys) => cloudMap("UntagResource", { ResourceARN: arn, TagKeys }),
};

const tagsOf = async ({ cloudMap }: Subject, ResourceARN = "") =>
  tagsFrom((await cloudMap("ListTagsForResource", { ResourceARN })).Tags);

/** The owner's token makes a repeated call harmless. */
const stampOf = ({ token, tags }: Subject) => ({ CreatorRequestId: token, Tags: upperTags(tags) });

const namespace = (kind: "Http" | "PrivateDns" | "PublicDns") =>
  defineType((properties) => toInput(cloudMapService, `Create${kind}Namespace`, properties), {
    attributes: ["Id", "Arn", "HostedZoneId"],
    tagging,
    isReplacedBy: anyOf("Name", "Vpc"),
    async search({ cloudMap, spec, token }) {
      const { Namespaces = [] } = await cloudMap("ListNamespaces", {
        Filters: [{ Name: "NAME", Values: [spec.Name] }],
      });
      const Id = Namespaces[0]?.Id;
      return Id && (await cloudMap("GetNamespace", { Id })).Namespace?.CreatorRequestId === token ? Id : undefined;
    },
    async find(subject) {
      const { cloudMap, id } = subject;
      const found = (await unless("NamespaceNotFound", cloudMap("GetNamespace", { Id: id })))?.Namespace;
      if (!found) return undefined;
      const attributes = { Id: id, Arn: found.Arn, HostedZoneId: found.Properties?.DnsProperties?.HostedZoneId };
      return { id, arn: found.Arn, attributes, tags: await tagsOf(subject, found.Arn) };
    },
    async create(subject) {
      const { cloudMap, spec } = subject;
      const { OperationId = "" } = await cloudMap(`Create${kind}Namespace`, { ...spec, ...stampOf(subject) });
      return (await cloudMap("GetOperation", { OperationId })).Operation?.Targets?.NAMESPACE;
    },
    update: ({ cloudMap, id, spec }) =>
      cloudMap(`Update${kind}Namespace`, { Id: id, Namespace: { Description: "", ...spec } }),
    delete: ({ cloudMap, id }) => cloudMap("DeleteNamespace", { Id: id }),
  });

const asTexts = (fields: Fields[string] | undefined) =>
  Object.fromEntries(Object.entries(isFields(fields) ? fields : {}).map(([key, text]) => [key, `${text}`]));

const service = defineType(
  ({ ServiceAttributes, ...properties }) => ({
    input: toInput(cloudMapService, "CreateService", properties),
    attributes: asTexts(ServiceAttributes),
  }),
  {
    name: { property: "Name", mostLength: 63 },
    attributes: ["Id", "Arn", "Name"],
    tagging,
    isReplacedBy: allBut("Description", "DnsConfig", "HealthCheckConfig", "ServiceAttributes", "Tags"),
    async search({ cloudMap, name, token }) {
      for (let NextToken: string | undefined, isDone = false; !isDone; isDone = !NextToken) {
        const page: CloudMap.ListServicesResponse = await cloudMap("ListServices", { NextToken });
        for (const { Id = "" } of page.Services?.filter(({ Name }) => Name === name) ?? [])
          if ((await cloudMap("GetService", { Id })).Service?.CreatorRequestId === token) return Id;
        NextToken = page.NextToken;
      }
      return undefined;
    },
    async find(subject) {
      const { cloudMap, id } = subject;
      const found = (await unless("ServiceNotFound", cloudMap("GetService", { Id: id })))?.Service;
      if (!found) return undefined;
      const { Arn, Name } = found;
      return { id, arn: Arn, attributes: { Id: id, Arn, Name }, tags: await tagsOf(subject, Arn) };
    },
    create: async (subject) =>
      (await subject.cloudMap("CreateService", { ...subject.spec.input, ...stampOf(subject) })).Service?.Id,
    update: ({ cloudMap, id, spec }) => cloudMap("UpdateService", { Id: id, Service: spec.input }),
    async configure({ cloudMap, id: ServiceId, spec: { attributes } }, before) {
      const removed = dropped(Object.keys(before?.attributes ?? {}), Object.keys(attributes));
      if (removed.length > 0) await cloudMap("DeleteServiceAttributes", { ServiceId, Attributes: removed });
      if (Object.keys(attributes).length > 0)
        await cloudMap("UpdateServiceAttributes", { ServiceId, Attributes: attributes });
    },
    delete: ({ cloudMap, id }) => cloudMap("DeleteService", { Id: id }),
  },
);

const instance = defineType(
  ({ InstanceAttributes = {}, ...properties }) =>
    toInput(cloudMapService, "RegisterInstance", { ...properties, Attributes: InstanceAttributes }),
  {
    name: { property: "InstanceId", mostLength: 64 },
    isReplacedBy: anyOf("ServiceId"),
    find: async ({ cloudMap, spec }) =>
      (await unless(["ServiceNotFound", "InstanceNotFound"], cloudMap("GetInstance", spec))) && { id: spec.InstanceId },
    create: ({ cloudMap, spec }) => cloudMap("RegisterInstance", spec),
    update: ({ cloudMap, spec }) => cloudMap("RegisterInstance", spec),
    delete: ({ cloudMap, spec }) => cloudMap("DeregisterInstance", spec),
  },
);

export const resourceTypes = {
  "AWS::ServiceDiscovery::HttpNamespace": namespace("Http"),
  "AWS::ServiceDiscovery::PrivateDnsNamespace": namespace("PrivateDns"),
  "AWS::ServiceDiscovery::PublicDnsNamespace": namespace("PublicDns"),
  "AWS::ServiceDiscovery::Service": service,
  "AWS::ServiceDiscovery::Instance": instance,
};
