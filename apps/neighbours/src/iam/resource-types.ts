import { formatArn, type Iam } from "@slipway/aws-protocol";
import { iamService } from "@slipway/aws-protocol/iam";
import {
  anyOf,
  dropped,
  readEach,
  resourceFault,
  type Subject as SubjectWith,
  tagsFrom,
  takePlain,
  toInput,
  toPlain,
  typesCalling,
  unless,
  upperTags,
  type Value,
} from "@slipway/resource-types";
import { linkedRoleName } from "./linked-role-name.ts";

const SERVICES = { iam: iamService };
const defineType = typesCalling(SERVICES);
type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;

const MOST_POLICY_VERSIONS = 5;

const ifThere = <T>(call: Promise<T>) => unless("NoSuchEntity", call);

/** An inline policy before it is given a role. */
function readInline(fields: Value, path: string): InlinePolicy["policy"] {
  const { PolicyName = "", PolicyDocument = "" } = toPlain({ PolicyName: "text", PolicyDocument: "text" }, fields, {
    path,
    required: ["PolicyName", "PolicyDocument"],
  });
  return { PolicyName, PolicyDocument };
}

const role = defineType(
  ({ Policies, ...properties }) => {
    const [{ ManagedPolicyArns = [] }, rest] = takePlain({ ManagedPolicyArns: "texts" }, properties);
    const policies = readEach(Policies, "#/Policies", readInline);
    return { input: toInput(iamService, "CreateRole", rest), managed: ManagedPolicyArns, policies };
  },
  {
    name: { property: "RoleName", mostLength: 64 },
    attributes: ["Arn", "RoleId"],
    tagging: {
      form: "list",
      add: ({ iam, name }, tags) => iam("TagRole", { RoleName: name, Tags: upperTags(tags) }),
      remove: ({ iam, name }, TagKeys) => iam("UntagRole", { RoleName: name, TagKeys }),
    },
    isReplacedBy: anyOf("Path"),
    async find({ iam, name }) {
      const detail = (await ifThere(iam("GetRole", { RoleName: name })))?.Role;
      return (
        detail && { id: name, attributes: { Arn: detail.Arn, RoleId: detail.RoleId }, tags: tagsFrom(detail.Tags) }
      );
    },
    create: ({ iam, spec, tags }) => iam("CreateRole", { ...spec.input, Tags: upperTags(tags) }),
    async update({ iam, name: RoleName, spec: { input } }, before) {
      const { AssumeRolePolicyDocument, Description = "", MaxSessionDuration = 3600, PermissionsBoundary } = input;
      await iam("UpdateAssumeRolePolicy", { RoleName, PolicyDocument: AssumeRolePolicyDocument });
      await iam("UpdateRole", { RoleName, Description, MaxSessionDuration });
      if (PermissionsBoundary) await iam("PutRolePermissionsBoundary", { RoleName, PermissionsBoundary });
      else if (before.input.PermissionsBoundary) await ifThere(iam("DeleteRolePermissionsBoundary", { RoleName }));
    },
    async configure(subject, before) {
      const { iam, name: RoleName, spec } = subject;
      const namesOf = (policies: InlinePolicy["policy"][] = []) => policies.map(({ PolicyName }) => PolicyName);
      const droppedNames = dropped(namesOf(before?.policies), namesOf(spec.policies));
      await stripRole(subject, dropped(before?.managed, spec.managed), droppedNames);
      for (const PolicyArn of spec.managed) await iam("AttachRolePolicy", { RoleName, PolicyArn });
      for (const policy of spec.policies) await iam("PutRolePolicy", { ...policy, RoleName });
    },
    async delete(subject) {
      const { iam, name: RoleName, spec } = subject;
      const names = spec.policies.map(({ PolicyName }) => PolicyName);
      await stripRole(subject, spec.managed, names);
      await iam("DeleteRole", { RoleName });
    },
  },
);

/** A policy that could not be attached cannot be detached either, which must not block a rollback. */
async function stripRole({ iam, name: RoleName }: Subject, managed: string[], inline: string[]): Promise<void> {
  const absent = ["NoSuchEntity", "InvalidInput", "ValidationError"];
  for (const PolicyArn of managed) await unless(absent, iam("DetachRolePolicy", { RoleName, PolicyArn }));
  for (const PolicyName of inline) await unless(absent, iam("DeleteRolePolicy", { RoleName, PolicyName }));
}

interface InlinePolicy {
  roles: string[];
  policy: Omit<Iam.PutRolePolicyRequest, "RoleName">;
}

async function putInline({ iam, spec }: Subject<InlinePolicy>): Promise<void> {
  if (spec.roles.length === 0) throw resourceFault("At least one of Roles must be given.");
  for (const RoleName of spec.roles) await iam("PutRolePolicy", { ...spec.policy, RoleName });
}

async function removeInline(subject: Subject, roles: string[], policyName: string): Promise<void> {
  for (const name of roles) await stripRole({ ...subject, name }, [], [policyName]);
}

async function hasInline({ iam, spec: { roles, policy } }: Subject<InlinePolicy>): Promise<boolean> {
  const calls = roles.map((RoleName) => ifThere(iam("GetRolePolicy", { RoleName, PolicyName: policy.PolicyName })));
  return (await Promise.all(calls)).some(Boolean);
}

const inlineCalls = {
  create: putInline,
  async configure(subject: Subject<InlinePolicy>, before: InlinePolicy | undefined) {
    await putInline(subject);
    if (!before) return;
    const { roles, policy } = subject.spec;
    const isRenamed = before.policy.PolicyName !== policy.PolicyName;
    await removeInline(subject, dropped(before.roles, isRenamed ? [] : roles), before.policy.PolicyName);
  },
  delete: (subject: Subject<InlinePolicy>) => removeInline(subject, subject.spec.roles, subject.spec.policy.PolicyName),
};

const policy = defineType(
  (properties): InlinePolicy => {
    const [{ Roles = [] }, rest] = takePlain({ Roles: "texts" }, properties);
    return { roles: Roles, policy: readInline(rest, "#") };
  },
  {
    ...inlineCalls,
    attributes: ["Id"],
    isReplacedBy: anyOf(),
    find: async (subject) =>
      (await hasInline(subject)) ? { id: subject.name, attributes: { Id: subject.name } } : undefined,
  },
);

const rolePolicy = defineType(
  (properties): InlinePolicy => {
    const { RoleName, ...policy } = toInput(iamService, "PutRolePolicy", properties);
    return { roles: [RoleName], policy };
  },
  {
    ...inlineCalls,
    isReplacedBy: anyOf("RoleName", "PolicyName"),
    async find(subject) {
      const { roles, policy } = subject.spec;
      return (await hasInline(subject)) ? { id: `${policy.PolicyName}|${roles}` } : undefined;
    },
  },
);

async function deleteOldVersions({ iam, arn: PolicyArn }: Subject, leave: number): Promise<void> {
  const { Versions = [] } = await iam("ListPolicyVersions", { PolicyArn });
  const numbers = Versions.filter((version) => !version.IsDefaultVersion).map(({ VersionId }) =>
    Number(VersionId?.slice(1)),
  );
  for (const number of numbers.sort((a, b) => b - a).slice(leave)) {
    await iam("DeletePolicyVersion", { PolicyArn, VersionId: `v${number}` });
  }
}

const managedPolicy = defineType(
  (properties) => {
    const [{ Roles = [] }, rest] = takePlain({ Roles: "texts" }, properties);
    return { roles: Roles, input: toInput(iamService, "CreatePolicy", rest) };
  },
  {
    name: { property: "ManagedPolicyName", mostLength: 128 },
    attributes: ["PolicyArn", "PolicyId", "DefaultVersionId", "AttachmentCount", "IsAttachable"],
    tagging: {
      form: "list",
      add: ({ iam, arn }, tags) => iam("TagPolicy", { PolicyArn: arn, Tags: upperTags(tags) }),
      remove: ({ iam, arn }, TagKeys) => iam("UntagPolicy", { PolicyArn: arn, TagKeys }),
    },
    isReplacedBy: anyOf("Path", "Description"),
    async find({ iam, scope, name, spec }) {
      const PolicyArn = formatArn("iam", scope, `policy${spec.input.Path ?? "/"}${name}`);
      const detail = (await ifThere(iam("GetPolicy", { PolicyArn })))?.Policy;
      if (!detail) return undefined;
      const { PolicyId, DefaultVersionId, AttachmentCount, IsAttachable, Tags } = detail;
      const attributes = { PolicyArn, PolicyId, DefaultVersionId, AttachmentCount, IsAttachable };
      return { id: PolicyArn, attributes, tags: tagsFrom(Tags) };
    },
    create: ({ iam, spec, tags }) => iam("CreatePolicy", { ...spec.input, Tags: upperTags(tags) }),
    async update(subject, before) {
      const { PolicyDocument } = subject.spec.input;
      if (PolicyDocument === before.input.PolicyDocument) return;
      // The default version and the new one take two of the places.
      await deleteOldVersions(subject, MOST_POLICY_VERSIONS - 2);
      await subject.iam("CreatePolicyVersion", { PolicyArn: subject.arn, PolicyDocument, SetAsDefault: true });
    },
    async configure(subject, before) {
      const { iam, arn: PolicyArn, spec } = subject;
      for (const name of dropped(before?.roles, spec.roles)) await stripRole({ ...subject, name }, [PolicyArn], []);
      for (const RoleName of spec.roles) await iam("AttachRolePolicy", { RoleName, PolicyArn });
    },
    async delete(subject) {
      for (const name of subject.spec.roles) await stripRole({ ...subject, name }, [subject.arn], []);
      await deleteOldVersions(subject, 0);
      await subject.iam("DeletePolicy", { PolicyArn: subject.arn });
    },
  },
);

async function setProfileRoles({ iam, name: InstanceProfileName }: Subject, roles: string[]): Promise<void> {
  const { InstanceProfile } = await iam("GetInstanceProfile", { InstanceProfileName });
  const current = InstanceProfile.Roles.map(({ RoleName }) => RoleName);
  for (const RoleName of dropped(current, roles)) {
    await iam("RemoveRoleFromInstanceProfile", { InstanceProfileName, RoleName });
  }
  for (const RoleName of dropped(roles, current))
    await iam("AddRoleToInstanceProfile", { InstanceProfileName, RoleName });
}

const instanceProfile = defineType(
  (properties) =>
    toPlain({ InstanceProfileName: "text", Path: "text", Roles: "texts" }, properties, { required: ["Roles"] }),
  {
    name: { property: "InstanceProfileName", mostLength: 128 },
    attributes: ["Arn"],
    tagging: {
      form: "list",
      add: ({ iam, name }, tags) => iam("TagInstanceProfile", { InstanceProfileName: name, Tags: upperTags(tags) }),
      remove: ({ iam, name }, TagKeys) => iam("UntagInstanceProfile", { InstanceProfileName: name, TagKeys }),
    },
    isReplacedBy: anyOf("Path"),
    async find({ iam, name }) {
      const detail = (await ifThere(iam("GetInstanceProfile", { InstanceProfileName: name })))?.InstanceProfile;
      return detail && { id: name, attributes: { Arn: detail.Arn }, tags: tagsFrom(detail.Tags) };
    },
    create: ({ iam, name, spec, tags }) =>
      iam("CreateInstanceProfile", { InstanceProfileName: name, Path: spec.Path, Tags: upperTags(tags) }),
    configure: (subject) => setProfileRoles(subject, subject.spec.Roles ?? []),
    async delete(subject) {
      await setProfileRoles(subject, []);
      await subject.iam("DeleteInstanceProfile", { InstanceProfileName: subject.name });
    },
  },
);

const serviceLinkedRole = defineType((properties) => toInput(iamService, "CreateServiceLinkedRole", properties), {
  attributes: ["RoleName"],
  async find({ iam, spec }) {
    const RoleName = linkedRoleName(spec.AWSServiceName, spec.CustomSuffix);
    return (await ifThere(iam("GetRole", { RoleName }))) && { id: RoleName, attributes: { RoleName } };
  },
  create: ({ iam, spec }) => iam("CreateServiceLinkedRole", spec),
  update: ({ iam, id, spec }) => iam("UpdateRoleDescription", { RoleName: id, Description: spec.Description ?? "" }),
  delete: ({ iam, id }) => iam("DeleteServiceLinkedRole", { RoleName: id }),
});

export const resourceTypes = {
  "AWS::IAM::InstanceProfile": instanceProfile,
  "AWS::IAM::ManagedPolicy": managedPolicy,
  "AWS::IAM::Policy": policy,
  "AWS::IAM::Role": role,
  "AWS::IAM::RolePolicy": rolePolicy,
  "AWS::IAM::ServiceLinkedRole": serviceLinkedRole,
};
