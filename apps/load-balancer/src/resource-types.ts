import type { Elb } from "@slipway/aws-protocol";
import { elbService } from "@slipway/aws-protocol/elbv2";
import {
  anyOf,
  type Fields,
  OWNER_TAG,
  readEach,
  resourceFault,
  type Subject as SubjectWith,
  type Tagging,
  tagsFrom,
  toInput,
  toShape,
  typesCalling,
  unless,
  upperTags,
} from "@slipway/resource-types";
import { defaultOf } from "./requests/attributes.ts";
import { TRAFFIC_PORT } from "./requests/health-check.ts";
import { carriesHttp } from "./requests/protocols.ts";

const SERVICES = { elb: elbService };
const defineType = typesCalling(SERVICES);

type Subject = SubjectWith<unknown, typeof SERVICES>;
type Attribute = { Key?: string; Value?: string };

const tagging: Tagging<typeof SERVICES> = {
  form: "list",
  add: ({ elb, arn }, tags) => elb("AddTags", { ResourceArns: [arn], Tags: upperTags(tags) }),
  remove: ({ elb, arn }, TagKeys) => elb("RemoveTags", { ResourceArns: [arn], TagKeys }),
};

const GONE = ["LoadBalancerNotFound", "TargetGroupNotFound", "ListenerNotFound", "RuleNotFound"];

async function tagsOf({ elb }: Subject, arn: string) {
  const answer = await unless(GONE, elb("DescribeTags", { ResourceArns: [arn] }));
  return answer && tagsFrom(answer.TagDescriptions?.[0]?.Tags);
}

async function ownAmong(subject: Subject, arns: (string | undefined)[]): Promise<string | undefined> {
  for (const arn of arns) if (arn && (await tagsOf(subject, arn))?.[OWNER_TAG] === subject.token) return arn;
  return undefined;
}

const readAttributes = (list: Fields[string] | undefined, path: string): Attribute[] =>
  readEach(list, path, (item, at) => toShape(elbService, "LoadBalancerAttribute", item, at) ?? {});

/** What the template has dropped goes back to its default. */
function attributesToSet(wanted: Attribute[], before: Attribute[] = [], defaultFor: (key: string) => string) {
  const dropped = before.filter((old) => !wanted.some(({ Key }) => Key === old.Key));
  return [...dropped.map(({ Key = "" }) => ({ Key, Value: defaultFor(Key) })), ...wanted];
}

/** A deployment may have moved the weights since, and they stay unless the template changes the actions. */
const ifChanged = (actions: Elb.Action[], before: Elb.Action[]) =>
  JSON.stringify(actions) === JSON.stringify(before) ? undefined : actions;

const loadBalancer = defineType(
  // Security groups keep nobody out, so there is nothing to enforce.
  ({ LoadBalancerAttributes, EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic: _, ...properties }) => ({
    input: toInput(elbService, "CreateLoadBalancer", properties),
    attributes: readAttributes(LoadBalancerAttributes, "LoadBalancerAttributes"),
  }),
  {
    name: { property: "Name", mostLength: 32 },
    attributes: [
      "CanonicalHostedZoneID",
      "DNSName",
      "LoadBalancerArn",
      "LoadBalancerFullName",
      "LoadBalancerName",
      "SecurityGroups",
    ],
    tagging,
    isReplacedBy: anyOf("Scheme", "Type"),
    async find(subject) {
      const answer = await unless(GONE, subject.elb("DescribeLoadBalancers", { Names: [subject.name] }));
      const { LoadBalancerArn: id, DNSName, SecurityGroups = [], ...detail } = answer?.LoadBalancers?.[0] ?? {};
      if (!id) return undefined;
      const attributes = {
        DNSName,
        SecurityGroups,
        CanonicalHostedZoneID: detail.CanonicalHostedZoneId,
        LoadBalancerArn: id,
        LoadBalancerName: detail.LoadBalancerName,
        LoadBalancerFullName: id.split(":loadbalancer/")[1],
      };
      return { id, attributes, tags: await tagsOf(subject, id) };
    },
    create: ({ elb, spec, tags }) => elb("CreateLoadBalancer", { ...spec.input, Tags: upperTags(tags) }),
    async update({ elb, arn: LoadBalancerArn, spec }) {
      const { Subnets, SubnetMappings, SecurityGroups = [], IpAddressType = "ipv4" } = spec.input;
      await elb("SetSubnets", { LoadBalancerArn, Subnets, SubnetMappings, IpAddressType });
      await elb("SetSecurityGroups", { LoadBalancerArn, SecurityGroups });
    },
    async configure({ elb, arn: LoadBalancerArn, spec }, before) {
      const defaultFor = (key: string) => defaultOf("balancer", spec.input.Type !== "network", key);
      const Attributes = attributesToSet(spec.attributes, before?.attributes, defaultFor);
      if (Attributes.length > 0) await elb("ModifyLoadBalancerAttributes", { LoadBalancerArn, Attributes });
    },
    delete: ({ elb, arn }) => elb("DeleteLoadBalancer", { LoadBalancerArn: arn }),
  },
);

const targetGroup = defineType(
  ({ TargetGroupAttributes, Targets, ...properties }) => ({
    input: toInput(elbService, "CreateTargetGroup", properties),
    attributes: readAttributes(TargetGroupAttributes, "TargetGroupAttributes"),
    targets: readEach(
      Targets,
      "Targets",
      (item, at) => toShape(elbService, "TargetDescription", item, at) ?? [],
    ).flat(),
  }),
  {
    name: { property: "Name", mostLength: 32 },
    attributes: ["LoadBalancerArns", "TargetGroupArn", "TargetGroupFullName", "TargetGroupName"],
    tagging,
    isReplacedBy: anyOf("Port", "Protocol", "ProtocolVersion", "VpcId", "TargetType", "IpAddressType"),
    async find(subject) {
      const answer = await unless(GONE, subject.elb("DescribeTargetGroups", { Names: [subject.name] }));
      const { TargetGroupArn: id, TargetGroupName, LoadBalancerArns = [] } = answer?.TargetGroups?.[0] ?? {};
      if (!id) return undefined;
      const TargetGroupFullName = id.split(":").at(-1);
      const attributes = { TargetGroupArn: id, TargetGroupName, TargetGroupFullName, LoadBalancerArns };
      return { id, attributes, tags: await tagsOf(subject, id) };
    },
    create: ({ elb, spec, tags }) => elb("CreateTargetGroup", { ...spec.input, Tags: upperTags(tags) }),
    update({ elb, arn, spec }, { input: before }) {
      const keepsProtocol = before.HealthCheckProtocol === spec.input.HealthCheckProtocol;
      const HealthCheckPath = keepsProtocol ? before.HealthCheckPath && "/" : undefined;
      return elb("ModifyTargetGroup", {
        HealthCheckPort: TRAFFIC_PORT,
        HealthCheckPath,
        ...spec.input,
        TargetGroupArn: arn,
      });
    },
    async configure({ elb, arn: TargetGroupArn, spec }, before) {
      const defaultFor = (key: string) => defaultOf("group", carriesHttp(spec.input.Protocol ?? "HTTP"), key);
      const Attributes = attributesToSet(spec.attributes, before?.attributes, defaultFor);
      if (Attributes.length > 0) await elb("ModifyTargetGroupAttributes", { TargetGroupArn, Attributes });
      const isKept = (old: Elb.TargetDescription) =>
        spec.targets.some(({ Id, Port }) => Id === old.Id && Port === old.Port);
      const dropped = before?.targets.filter((old) => !isKept(old)) ?? [];
      if (dropped.length > 0) await elb("DeregisterTargets", { TargetGroupArn, Targets: dropped });
      if (spec.targets.length > 0) await elb("RegisterTargets", { TargetGroupArn, Targets: spec.targets });
    },
    delete: ({ elb, arn }) => elb("DeleteTargetGroup", { TargetGroupArn: arn }),
  },
);

const listener = defineType(
  ({ ListenerAttributes, ...properties }) => ({
    input: toInput(elbService, "CreateListener", properties),
    attributes: readAttributes(ListenerAttributes, "ListenerAttributes"),
  }),
  {
    attributes: ["ListenerArn"],
    tagging,
    isReplacedBy: anyOf("LoadBalancerArn"),
    async search(subject) {
      const { LoadBalancerArn } = subject.spec.input;
      const answer = await unless(GONE, subject.elb("DescribeListeners", { LoadBalancerArn }));
      return ownAmong(subject, answer?.Listeners?.map(({ ListenerArn }) => ListenerArn) ?? []);
    },
    async find(subject) {
      const { id } = subject;
      const tags = await tagsOf(subject, id);
      return tags && { id, attributes: { ListenerArn: id }, tags };
    },
    async create(subject) {
      const { elb, spec, tags } = subject;
      const { Listeners = [] } = await elb("CreateListener", { ...spec.input, Tags: upperTags(tags) });
      // The call also succeeds, and tags nothing, if somebody else has made the same listener.
      const own = await ownAmong(subject, [Listeners[0]?.ListenerArn]);
      if (!own) throw resourceFault("A listener already exists on this port for this load balancer");
      return own;
    },
    update({ elb, arn, spec: { input } }, before) {
      const DefaultActions = ifChanged(input.DefaultActions, before.input.DefaultActions);
      return elb("ModifyListener", { ...input, DefaultActions, ListenerArn: arn });
    },
    async configure({ elb, arn: ListenerArn, spec }, before) {
      const defaultFor = (key: string) => defaultOf("listener", carriesHttp(spec.input.Protocol ?? "HTTP"), key);
      const Attributes = attributesToSet(spec.attributes, before?.attributes, defaultFor);
      if (Attributes.length > 0) await elb("ModifyListenerAttributes", { ListenerArn, Attributes });
    },
    delete: ({ elb, arn }) => elb("DeleteListener", { ListenerArn: arn }),
  },
);

const listenerRule = defineType((properties) => toInput(elbService, "CreateRule", properties), {
  attributes: ["RuleArn", "IsDefault"],
  tagging,
  isReplacedBy: anyOf("ListenerArn"),
  async search(subject) {
    const answer = await unless(GONE, subject.elb("DescribeRules", { ListenerArn: subject.spec.ListenerArn }));
    return ownAmong(subject, answer?.Rules?.map(({ RuleArn }) => RuleArn) ?? []);
  },
  async find(subject) {
    const { id } = subject;
    const tags = await tagsOf(subject, id);
    return tags && { id, attributes: { RuleArn: id, IsDefault: false }, tags };
  },
  create: async ({ elb, spec, tags }) =>
    (await elb("CreateRule", { ...spec, Tags: upperTags(tags) })).Rules?.[0]?.RuleArn,
  async update({ elb, arn: RuleArn, spec: { Priority, Conditions, Actions, Transforms } }, before) {
    await elb("ModifyRule", { RuleArn, Conditions, Transforms, Actions: ifChanged(Actions, before.Actions) });
    await elb("SetRulePriorities", { RulePriorities: [{ RuleArn, Priority }] });
  },
  delete: ({ elb, arn }) => elb("DeleteRule", { RuleArn: arn }),
});

const listenerCertificate = defineType((properties) => toInput(elbService, "AddListenerCertificates", properties), {
  isReplacedBy: () => true,
  async find({ elb, spec: { ListenerArn, Certificates } }) {
    const answer = await unless(GONE, elb("DescribeListenerCertificates", { ListenerArn }));
    const [{ CertificateArn: first } = {}] = Certificates;
    const isThere = answer?.Certificates?.some(
      ({ CertificateArn, IsDefault }) => CertificateArn === first && !IsDefault,
    );
    return isThere ? { id: `${ListenerArn}|${first}` } : undefined;
  },
  create: ({ elb, spec }) => elb("AddListenerCertificates", spec),
  delete: ({ elb, spec }) => elb("RemoveListenerCertificates", spec),
});

export const resourceTypes = {
  "AWS::ElasticLoadBalancingV2::Listener": listener,
  "AWS::ElasticLoadBalancingV2::ListenerCertificate": listenerCertificate,
  "AWS::ElasticLoadBalancingV2::ListenerRule": listenerRule,
  "AWS::ElasticLoadBalancingV2::LoadBalancer": loadBalancer,
  "AWS::ElasticLoadBalancingV2::TargetGroup": targetGroup,
};
