import { decodePageToken, encodePageToken } from "@slipway/aws-protocol";
import type { Collection, PageOptions, Reader } from "@slipway/store";
import { invalid } from "../errors.ts";

export const PAGE_SIZE = 100;

export const positionFrom = (listing: string, token: string | undefined) =>
  decodePageToken(listing, token, () => invalid("Invalid NextToken."));

export async function readPage<T>(
  reader: Reader,
  collection: Collection<T>,
  index: string,
  token: string | undefined,
  options: Pick<PageOptions<T>, "reverse" | "where"> = {},
): Promise<{ items: T[]; NextToken?: string }> {
  const { items, next } = await reader.page(collection, index, {
    ...options,
    limit: PAGE_SIZE,
    after: positionFrom(index, token),
  });
  return { items, NextToken: encodePageToken(index, next) };
}
