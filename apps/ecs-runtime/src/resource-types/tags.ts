import { lowerTags } from "@slipway/resource-types";
import type { Tagging } from "./define-type.ts";

export const ecsTagging: Tagging = {
  form: "list",
  add: ({ ecs, arn }, tags) => ecs("TagResource", { resourceArn: arn, tags: lowerTags(tags) }),
  remove: ({ ecs, arn }, tagKeys) => ecs("UntagResource", { resourceArn: arn, tagKeys }),
};
