import type { Tagging } from "./resource-type.ts";
import { lowerTags } from "./tags.ts";

export const ecsTagging: Tagging = {
  form: "list",
  add: ({ ecs, arn }, tags) => ecs("TagResource", { resourceArn: arn, tags: lowerTags(tags) }),
  remove: ({ ecs, arn }, tagKeys) => ecs("UntagResource", { resourceArn: arn, tagKeys }),
};
