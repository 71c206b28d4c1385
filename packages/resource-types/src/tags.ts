import { logsService } from "@slipway/aws-protocol";
import { iamService } from "@slipway/aws-protocol/iam";
import { convert } from "./convert.ts";
import { resourceFault } from "./errors.ts";
import { PENDING, type Value } from "./values.ts";

export type Tags = Record<string, string>;

/** How a template writes `Tags`. */
export type TagsForm = "list" | "map";

/** Its value is made up and stored before the resource is made, so no other resource has it. */
export const OWNER_TAG = "slipway:cloudformation:id";

export const upperTags = (tags: Tags) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
export const lowerTags = (tags: Tags) => Object.entries(tags).map(([key, value]) => ({ key, value }));

export function tagsFrom(list: { Key?: string; Value?: string; key?: string; value?: string }[] = []): Tags {
  return Object.fromEntries(list.map((tag) => [tag.Key ?? tag.key, tag.Value ?? tag.value ?? ""]));
}

/** Reads the `Tags` property. Any service's shapes would do for the two forms. */
export function readTags(value: Value | undefined, form: TagsForm): Tags {
  if (value === undefined || value === PENDING) return {};
  const tags =
    form === "map"
      ? convert<Tags>(logsService.model, "Tags", value, "#/Tags")
      : tagsFrom(convert(iamService.model, "tagListType", value, "#/Tags"));
  if (Object.hasOwn(tags, OWNER_TAG)) throw resourceFault(`#/Tags: the key ${OWNER_TAG} is Slipway's own`);
  return tags;
}
