import type { Ec2 } from "@slipway/aws-protocol";
import { addTags, type Tags } from "../tags.ts";
import { type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import { doesNotExist, invalidValue, KINDS } from "./resources.ts";

function retag(network: Network, ids: string[], change: (tags: Tags) => Tags) {
  for (const id of ids) {
    const resource = network.resources.get(id);
    const kind = Object.values(KINDS).find(({ prefix }) => id.startsWith(`${prefix}-`));
    if (!resource) throw doesNotExist(kind ?? { title: "ID", notFound: "InvalidID" }, id);
    network.put({ ...resource, tags: change(resource.tags) });
  }
  return {};
}

export const createTags = inNetwork<"CreateTags">(({ Resources, Tags }, network) =>
  retag(network, Resources, (tags) => addTags(tags, Tags, invalidValue)),
);

/** A tag sent without a value goes whatever its value is. With no tags sent, all go. */
export const deleteTags = inNetwork<"DeleteTags">(({ Resources, Tags }, network) =>
  retag(network, Resources, (tags) =>
    tags.filter((tag) => Tags && !Tags.some(({ Key, Value = tag.Value }) => Key === tag.Key && Value === tag.Value)),
  ),
);

const LISTING: Listing<Ec2.TagDescription> = {
  idOf: (tag) => `${tag.ResourceId} ${tag.Key}`,
  tagsOf: (tag) => [tag],
  filters: {
    key: (tag) => tag.Key,
    value: (tag) => tag.Value,
    "resource-id": (tag) => tag.ResourceId,
    "resource-type": (tag) => tag.ResourceType,
  },
};

export const describeTags = inNetwork<"DescribeTags">((input, { resources }) => {
  const tags = [...resources.values()].flatMap(({ id, kind, tags }) =>
    tags.map((tag) => ({ ...tag, ResourceId: id, ResourceType: kind })),
  );
  const { found, NextToken } = pageOfMatches(tags, LISTING, input);
  return { Tags: found, NextToken };
});
