import { type Batch, batchErrors, type Listed, pageOfIndex } from "@slipway/aws-protocol";
import { matchesPattern } from "@slipway/batch-state";
import type { Collection, Reader, ScanOptions } from "@slipway/store";
import { checkAtLeast, demand } from "../resources/input-checks.ts";

export interface FilteredListing<T> extends ScanOptions {
  index: string;
  where?: (record: T) => boolean;
}

interface PageRequest {
  filters?: Batch.KeyValuesPair[];
  maxResults?: number;
  nextToken?: string;
}

/** A larger `maxResults` than `most` is cut down, as on AWS. */
export async function readFilteredPage<T>(
  reader: Reader,
  collection: Collection<T>,
  listing: FilteredListing<T>,
  request: PageRequest,
  most: number,
): Promise<Listed<T>> {
  const { filters = [], maxResults = most, nextToken } = request;
  checkAtLeast("maxResults", maxResults, 1);
  return pageOfIndex(reader, collection, listing.index, {
    ...listing,
    limit: Math.min(maxResults, most),
    token: nextToken,
    refuse: batchErrors.badToken,
    listing: JSON.stringify([listing.index, filters]),
  });
}

/** Filters on a name ignore case. */
export const matchesName = (pattern: string, name: string) => matchesPattern(pattern.toLowerCase(), name.toLowerCase());

/** A record passes if it matches some value of every filter. `tests` has the filters that exist, by name. */
export function passesFilters<T>(
  filters: Batch.KeyValuesPair[] | undefined,
  tests: Record<string, (value: string, record: T) => boolean>,
): (record: T) => boolean {
  const conditions = (filters ?? []).map(({ name = "", values = [] }) => {
    const test = Object.hasOwn(tests, name) && tests[name];
    demand(test, `Filter name ${name} is not valid.`);
    demand(values.length > 0 && values.length <= 100, "A filter must have 1 to 100 values.");
    return (record: T) => values.some((value) => test(value, record));
  });
  demand(conditions.length <= Object.keys(tests).length, "There are too many filters.");
  return (record) => conditions.every((holds) => holds(record));
}
