import type { Collection, PageOptions, Reader } from "@slipway/store";
import { decodePageToken, encodePageToken } from "./page-token.ts";
import type { Refusal } from "./refusal.ts";

/** What a caller asks for, whatever its service names the members. */
export interface PageRequest {
  limit: number;
  token: string | undefined;
  /** Refuses a token that this listing did not give. */
  refuse: Refusal;
  /** What is listed, with whatever narrows or orders it. A token is good for that alone. An index is its own default. */
  listing?: string;
}

export interface Listed<T> {
  items: T[];
  /** Absent on the last page. */
  nextToken?: string;
}

/** Where the page begins, and how the position at which it ends becomes the next token. */
export function openPage({ limit, token, refuse, listing = "list" }: PageRequest) {
  return {
    limit,
    after: decodePageToken(listing, token, () => refuse("The specified token is not valid.")),
    tokenFor: (position: string | undefined) => encodePageToken(listing, position),
  };
}

export async function pageOfIndex<T>(
  reader: Reader,
  collection: Collection<T>,
  index: string,
  request: PageRequest & PageOptions<T>,
): Promise<Listed<T>> {
  const { after, tokenFor } = openPage({ listing: index, ...request });
  const { items, next } = await reader.page(collection, index, { ...request, after });
  return { items, nextToken: tokenFor(next) };
}

/** A page of a short list, in the order of its keys, so that a removal between two pages skips nothing. */
export function pageOfList<T>(list: T[], keyOf: (item: T, place: number) => string, request: PageRequest): Listed<T> {
  const { limit, after, tokenFor } = openPage(request);
  const rest = list
    .map((item, place) => ({ item, key: keyOf(item, place) }))
    .filter(({ key }) => after === undefined || key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { items: rest.slice(0, limit).map(({ item }) => item), nextToken: tokenFor(last?.key) };
}
