import { type CloudMap, refusal, type Scope } from "@slipway/aws-protocol";
import {
  findNamespace,
  findRegistry,
  type Namespace,
  type Registry,
  registries,
  registriesIn,
} from "@slipway/discovery-state";
import type { Reader } from "@slipway/store";

export const invalid = refusal("InvalidInput");
export const inUse = refusal("ResourceInUse");

export async function requireNamespace(reader: Reader, scope: Scope, reference: string): Promise<Namespace> {
  const namespace = await findNamespace(reader, scope, reference);
  if (!namespace) throw refusal("NamespaceNotFound")(`The namespace ${reference} does not exist.`);
  return namespace;
}

export async function requireRegistry(reader: Reader, scope: Scope, reference: string): Promise<Registry> {
  const registry = await findRegistry(reader, scope, reference);
  if (!registry) throw refusal("ServiceNotFound")(`The service ${reference} does not exist.`);
  return registry;
}

/** In a DNS namespace, two names that differ only by case are one. */
export async function registryNamed(reader: Reader, { scope, id, type }: Namespace, name: string) {
  const fold = (text: string) => (type === "HTTP" ? text : text.toLowerCase());
  return (await reader.all(registries, registriesIn(scope, id))).find((each) => fold(each.name) === fold(name));
}

export const pageRequest = ({ MaxResults = 100, NextToken }: { MaxResults?: number; NextToken?: string }) => ({
  limit: MaxResults,
  token: NextToken,
  refuse: invalid,
});

interface Filter<Name> {
  Name: Name;
  Values: string[];
  Condition?: CloudMap.FilterCondition;
}

/** An id may be given as its ARN. */
export function passes<Name extends string>(filters: Filter<Name>[] = [], fields: Record<Name, string | undefined>) {
  return filters.every(({ Name, Values, Condition }) => {
    const field = fields[Name] ?? "";
    if (Condition === "BETWEEN") return Number(field) >= Number(Values[0]) && Number(field) <= Number(Values[1]);
    const values = Values.map((value) => value.replace(/^arn:.*\//, ""));
    return values.some((value) => (Condition === "BEGINS_WITH" ? field.startsWith(value) : field === value));
  });
}
