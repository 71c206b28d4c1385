import { ecrService } from "@slipway/aws-protocol/ecr";
import { IN_PROGRESS, tagsFrom, toPlain, unless } from "@slipway/resource-types";
import { customResource } from "./custom-resource.ts";

/** Empties a repository before its stack deletes it. */
export const autoDeleteImages = customResource(
  { ecr: ecrService },
  (properties) => toPlain({ RepositoryName: "text" }, properties, { required: ["RepositoryName"] }),
  {
    replacedBy: ["RepositoryName"],
    async delete({ ecr, spec: { RepositoryName: repositoryName = "" } }) {
      const described = ecr("DescribeRepositories", { repositoryNames: [repositoryName] });
      const resourceArn = (await unless("RepositoryNotFoundException", described))?.repositories?.[0]?.repositoryArn;
      if (!resourceArn) return undefined;
      // An update that turns this off takes the tag away first, and the repository then keeps its images.
      const { tags } = await ecr("ListTagsForResource", { resourceArn });
      if (tagsFrom(tags)["aws-cdk:auto-delete-images"] !== "true") return undefined;
      const { imageIds = [] } = await ecr("ListImages", { repositoryName, maxResults: 100 });
      if (imageIds.length === 0) return undefined;
      const { imageIds: deleted = [] } = await ecr("BatchDeleteImage", { repositoryName, imageIds });
      return deleted.length > 0 ? IN_PROGRESS : undefined;
    },
  },
);
