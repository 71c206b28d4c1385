import { type Ec2, pageOfList, refusal } from "@slipway/aws-protocol";
import { wildcardTest } from "../wildcard.ts";
import type { Network } from "./network.ts";
import { doesNotExist, invalidValue, KINDS, type Kind, type Of } from "./resources.ts";

const MOST_FILTER_VALUES = 200;
const LONGEST_FILTER_VALUE = 255;

type Scalar = string | number | boolean | undefined;

/** How to list one kind of thing in its wire form. */
export interface Listing<Wire> {
  idOf(item: Wire): string | undefined;
  tagsOf?(item: Wire): Ec2.Tag[] | undefined;
  filters: Record<string, (item: Wire) => Scalar | Scalar[]>;
}

export interface DescribeRequest {
  Filters?: Ec2.Filter[];
  MaxResults?: number;
  NextToken?: string;
}

function readerFor<Wire>({ filters, tagsOf }: Listing<Wire>, name: string): (item: Wire) => Scalar | Scalar[] {
  const tags = (item: Wire) => tagsOf?.(item) ?? [];
  if (name.startsWith("tag:"))
    return (item) => tags(item).flatMap(({ Key, Value }) => (`tag:${Key}` === name ? Value : []));
  if (name === "tag-key") return (item) => tags(item).map(({ Key }) => Key);
  if (name === "tag-value") return (item) => tags(item).map(({ Value }) => Value);
  // EC2 also takes an older spelling of many names, such as `isDefault` for `is-default`.
  const plain = (text: string) => text.replaceAll("-", "").toLowerCase();
  const reader = Object.entries(filters).find(([known]) => plain(known) === plain(name))?.[1];
  if (!reader) throw invalidValue(`The filter '${name}' is invalid`);
  return reader;
}

export function pageOfMatches<Wire>(items: Wire[], listing: Listing<Wire>, request: DescribeRequest) {
  const { Filters = [], MaxResults = Number.POSITIVE_INFINITY, NextToken } = request;
  const values = Filters.flatMap(({ Values = [""] }) => Values);
  if (values.length > MOST_FILTER_VALUES || values.some(({ length }) => length > LONGEST_FILTER_VALUE)) {
    throw refusal("FilterLimitExceeded")(
      `A call takes ${MOST_FILTER_VALUES} filter values of up to ${LONGEST_FILTER_VALUE} characters.`,
    );
  }
  if (MaxResults < 1) throw invalidValue(`Value (${MaxResults}) for parameter maxResults is invalid.`);
  const tests = Filters.map(({ Name = "", Values = [] }) => {
    const read = readerFor(listing, Name);
    const wanted = Values.map((value) => wildcardTest(value, true));
    return (item: Wire) =>
      [read(item)].flat().some((value) => value !== undefined && wanted.some((test) => test(String(value))));
  });
  const matches = items.filter((item) => tests.every((test) => test(item)));
  const page = { limit: MaxResults, token: NextToken, refuse: refusal("InvalidPaginationToken") };
  const { items: found, nextToken } = pageOfList(matches, (item) => listing.idOf(item) ?? "", page);
  return { found, NextToken: nextToken };
}

/** Those with the given ids, each of which must be there, or all of them. */
export function withIds<T>(
  items: T[],
  idOf: (item: T) => string | undefined,
  ids: string[] | undefined,
  kind: { title: string; notFound: string },
): T[] {
  if (!ids?.length) return items;
  const [known, wanted] = [new Set(items.map(idOf)), new Set<string | undefined>(ids)];
  const missing = ids.find((id) => !known.has(id));
  if (missing !== undefined) throw doesNotExist(kind, missing);
  return items.filter((item) => wanted.has(idOf(item)));
}

export function chosen<K extends Kind>(network: Network, kind: K, ids: string[] | undefined): Of<K>[] {
  return withIds(network.all(kind), ({ id }) => id, ids, KINDS[kind]);
}
