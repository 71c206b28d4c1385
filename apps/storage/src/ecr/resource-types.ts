import { ecrService } from "@slipway/aws-protocol/ecr";
import {
  anyOf,
  isFields,
  readEach,
  tagsFrom,
  takePlain,
  toInput,
  toPlain,
  typesCalling,
  unless,
  upperTags,
} from "@slipway/resource-types";

const defineType = typesCalling({ ecr: ecrService });

const FILTER = {
  ImageTagMutabilityExclusionFilterType: "text",
  ImageTagMutabilityExclusionFilterValue: "text",
} as const;
const LIFECYCLE = { LifecyclePolicyText: "text", RegistryId: "text" } as const;

const repository = defineType(
  ({ LifecyclePolicy, RepositoryPolicyText: policy, ImageTagMutabilityExclusionFilters: listed, ...properties }) => {
    const [{ EmptyOnDelete }, rest] = takePlain({ EmptyOnDelete: "boolean" }, properties);
    const filters = readEach(listed, "#/ImageTagMutabilityExclusionFilters", (item, path) => {
      const filter = toPlain(FILTER, item, { path }).ImageTagMutabilityExclusionFilterValue ?? "";
      return { filterType: "WILDCARD" as const, filter };
    });
    const imageTagMutabilityExclusionFilters = filters.length > 0 ? filters : undefined;
    return {
      input: { ...toInput(ecrService, "CreateRepository", rest), imageTagMutabilityExclusionFilters },
      policyText: isFields(policy) ? JSON.stringify(policy) : policy?.toString(),
      lifecyclePolicyText: toPlain(LIFECYCLE, LifecyclePolicy, { path: "#/LifecyclePolicy" }).LifecyclePolicyText,
      force: EmptyOnDelete,
    };
  },
  {
    name: { property: "RepositoryName", mostLength: 200, fit: (name) => name.toLowerCase() },
    attributes: ["Arn", "RepositoryUri"],
    tagging: {
      form: "list",
      add: ({ ecr, arn }, tags) => ecr("TagResource", { resourceArn: arn, tags: upperTags(tags) }),
      remove: ({ ecr, arn }, tagKeys) => ecr("UntagResource", { resourceArn: arn, tagKeys }),
    },
    isReplacedBy: anyOf("EncryptionConfiguration"),
    async find({ ecr, name }) {
      const answer = await unless(
        "RepositoryNotFoundException",
        ecr("DescribeRepositories", { repositoryNames: [name] }),
      );
      const { repositoryArn: arn, repositoryUri } = answer?.repositories?.[0] ?? {};
      if (!arn) return undefined;
      const { tags } = await ecr("ListTagsForResource", { resourceArn: arn });
      return { id: name, arn, attributes: { Arn: arn, RepositoryUri: repositoryUri }, tags: tagsFrom(tags) };
    },
    create: ({ ecr, spec, tags }) => ecr("CreateRepository", { ...spec.input, tags: upperTags(tags) }),
    async update({ ecr, spec: { input } }) {
      await ecr("PutImageTagMutability", { imageTagMutability: "MUTABLE", ...input });
      await ecr("PutImageScanningConfiguration", { imageScanningConfiguration: {}, ...input });
    },
    async configure({ ecr, name: repositoryName, spec: { policyText, lifecyclePolicyText } }, before) {
      if (policyText) await ecr("SetRepositoryPolicy", { repositoryName, policyText });
      else if (before?.policyText) {
        await unless("RepositoryPolicyNotFoundException", ecr("DeleteRepositoryPolicy", { repositoryName }));
      }
      if (lifecyclePolicyText) await ecr("PutLifecyclePolicy", { repositoryName, lifecyclePolicyText });
      else if (before?.lifecyclePolicyText) {
        await unless("LifecyclePolicyNotFoundException", ecr("DeleteLifecyclePolicy", { repositoryName }));
      }
    },
    delete: ({ ecr, name, spec }) => ecr("DeleteRepository", { repositoryName: name, force: spec.force }),
  },
);

export const resourceTypes = { "AWS::ECR::Repository": repository };
