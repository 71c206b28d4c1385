import { changedKeys, type Fields, type ResourceType, readTags, type Tags } from "@slipway/resource-types";

/** A resource's properties as its type's calls take them. Throws for a property that the type does not have. */
export function readResource(type: ResourceType, properties: Fields, name: string): { spec: unknown; tags: Tags } {
  const named = type.name ? { ...properties, [type.name.property]: name } : properties;
  if (!type.tagging) return { spec: type.read(named), tags: {} };
  const { Tags, ...untagged } = named;
  return { spec: type.read(untagged), tags: readTags(Tags, type.tagging.form) };
}

/** The changed properties that need a new resource. */
export function replacingKeys(type: ResourceType | undefined, before: Fields, after: Fields): string[] {
  return changedKeys(before, after).filter(
    (key) => type && (key === type.name?.property || type.isReplacedBy(key, before, after)),
  );
}
