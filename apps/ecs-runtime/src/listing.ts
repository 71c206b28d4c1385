import { ecsErrors, type Listed, openPage, type PageRequest, pageOfList } from "@slipway/aws-protocol";
import { type IndexHit, type Reader, type ScanOptions, sortableNumber } from "@slipway/store";
import { checkRange } from "./input-checks.ts";

const MOST_RESULTS = 100;

/** The default size of a page of services, and of a few other listings. */
export const SHORT_PAGE = 10;

interface ListRequest {
  maxResults?: number;
  nextToken?: string;
}

export function pageRequest({ maxResults = MOST_RESULTS, nextToken }: ListRequest, listing: unknown[]): PageRequest {
  checkRange("maxResults", maxResults, 1, MOST_RESULTS);
  return { limit: maxResults, token: nextToken, refuse: ecsErrors.badToken, listing: JSON.stringify(listing) };
}

/** A page of an index, for listings that need no records. */
export async function listIndex(
  reader: Reader,
  index: string,
  request: ListRequest,
  options: Pick<ScanOptions, "prefix" | "reverse"> = {},
): Promise<{ hits: IndexHit[]; nextToken?: string }> {
  const { limit, after, tokenFor } = openPage(pageRequest(request, [index, options]));
  const found = await reader.scan(index, { ...options, after, limit: limit + 1 });
  const hits = found.slice(0, limit);
  return { hits, nextToken: found.length > limit ? tokenFor(hits.at(-1)?.position) : undefined };
}

/** A page of a short list, in the order given. */
export function pageOf<T>(items: T[], request: ListRequest, listing: unknown[]): Listed<T> {
  return pageOfList(items, (_, place) => sortableNumber(place), pageRequest(request, ["places", ...listing]));
}
