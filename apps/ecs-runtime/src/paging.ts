import { decodePageToken, ecsErrors, encodePageToken } from "@slipway/aws-protocol";
import type { IndexHit, Reader, ScanOptions } from "@slipway/store";
import { rangeFaults, refuseFirst } from "./faults.ts";

const MOST_RESULTS = 100;

/** The default size of a page of services, and of a few other listings. */
export const SHORT_PAGE = 10;

interface PageRequest {
  maxResults?: number;
  nextToken?: string;
}

/** A token is good only for the same `listing`: an index and whatever narrows or orders it. */
export function readPageRequest({ maxResults = MOST_RESULTS, nextToken }: PageRequest, listing: unknown[]) {
  refuseFirst(rangeFaults("maxResults", maxResults, 1, MOST_RESULTS), ecsErrors.invalidParameter);
  const name = JSON.stringify(listing);
  return {
    limit: maxResults,
    after: decodePageToken(name, nextToken, ecsErrors.badToken),
    tokenFor: (position: string | undefined) => encodePageToken(name, position),
  };
}

/** A page of an index, for listings that need no records. */
export async function listIndex(
  reader: Reader,
  index: string,
  request: PageRequest,
  options: Pick<ScanOptions, "prefix" | "reverse"> = {},
): Promise<{ hits: IndexHit[]; nextToken?: string }> {
  const { limit, after, tokenFor } = readPageRequest(request, [index, options]);
  const found = await reader.scan(index, { ...options, after, limit: limit + 1 });
  const hits = found.slice(0, limit);
  return { hits, nextToken: found.length > limit ? tokenFor(hits.at(-1)?.position) : undefined };
}

/** A page of a short list that is in memory. */
export function pageOf<T>(items: T[], request: PageRequest, listing: unknown[]): { items: T[]; nextToken?: string } {
  const { limit, after = "0", tokenFor } = readPageRequest(request, listing);
  const end = Number(after) + limit;
  return { items: items.slice(Number(after), end), nextToken: end < items.length ? tokenFor(String(end)) : undefined };
}
