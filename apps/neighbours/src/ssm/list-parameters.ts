import { pageOfIndex, refusal, type Ssm } from "@slipway/aws-protocol";
import type { SsmOperation } from "../operation.ts";
import { badToken, findVersion, invalid, type Parameter, parameters, parametersIn, pathOfName } from "./parameter.ts";
import { toWireMetadata, toWireParameter } from "./wire-parameter.ts";

type Test = (parameter: Parameter) => boolean;

const folderOf = (path: string) => (path.endsWith("/") ? path : `${path}/`);

function isUnder(name: string, path: string, recursive: boolean): boolean {
  const [full, folder] = [pathOfName(name), folderOf(path)];
  return full.startsWith(folder) && (recursive || !full.includes("/", folder.length));
}

const COMPARISONS = new Map<string, (actual: string, wanted: string) => boolean>([
  ["Equals", (actual, wanted) => actual === wanted],
  ["BeginsWith", (actual, wanted) => actual.startsWith(wanted)],
  ["Contains", (actual, wanted) => actual.includes(wanted)],
]);
const PATH_COMPARISONS: typeof COMPARISONS = new Map([
  ["OneLevel", (name, path) => isUnder(name, path, false)],
  ["Recursive", (name, path) => isUnder(name, path, true)],
]);

function valuesOf({ name, current, labels, tags }: Parameter, key: string): (string | undefined)[] {
  if (key.startsWith("tag:")) return tags.filter(({ Key }) => `tag:${Key}` === key).map(({ Value }) => Value);
  if (key === "Label") return labels.map(({ label }) => label);
  if (key === "Name" || key === "Path") return [pathOfName(name), pathOfName(name).slice(1)];
  return [{ Type: current.type, KeyId: current.keyId, Tier: current.tier, DataType: current.dataType }[key]];
}

function testFor(filters: Ssm.ParameterStringFilter[], allowsKey: (key: string) => boolean): Test {
  const tests = filters.map(({ Key, Option = Key === "Path" ? "OneLevel" : "Equals", Values }): Test => {
    if (!allowsKey(Key)) throw refusal("InvalidFilterKey")(`The following filter key is not valid: ${Key}.`);
    const compare = (Key === "Path" ? PATH_COMPARISONS : COMPARISONS).get(Option);
    if (!compare) throw refusal("InvalidFilterOption")(`The following filter option is not valid: ${Option}.`);
    if (!Values && !Key.startsWith("tag:")) throw refusal("InvalidFilterValue")(`The filter ${Key} needs values.`);
    return (parameter) =>
      valuesOf(parameter, Key).some(
        (actual) => actual !== undefined && (Values?.some((wanted) => compare(actual, wanted)) ?? true),
      );
  });
  return (parameter) => tests.every((test) => test(parameter));
}

export const describeParameters: SsmOperation<"DescribeParameters"> = async (input, { store, scope }) => {
  if (input.Filters?.length && input.ParameterFilters?.length) {
    throw invalid("You can use either Filters or ParameterFilters in a single request.");
  }
  const older = (input.Filters ?? []).map((filter) => ({
    ...filter,
    Option: filter.Key === "Name" ? "BeginsWith" : "Equals",
  }));
  const where = testFor([...older, ...(input.ParameterFilters ?? [])], (key) => key !== "Label");
  // Accounts share nothing here.
  if (input.Shared) return { Parameters: [] };
  const page = { limit: input.MaxResults ?? 50, token: input.NextToken, refuse: badToken, where };
  const { items, nextToken } = await pageOfIndex(store, parameters, parametersIn(scope), page);
  return { Parameters: items.map(toWireMetadata), NextToken: nextToken };
};

export const getParametersByPath: SsmOperation<"GetParametersByPath"> = async (input, { store, scope }) => {
  const { Path, Recursive = false, ParameterFilters = [] } = input;
  if (!Path.startsWith("/")) throw invalid("The parameter path must begin with a forward slash.");
  const passes = testFor(ParameterFilters, (key) => ["Type", "KeyId", "Label"].includes(key));
  const { items, nextToken } = await pageOfIndex(store, parameters, parametersIn(scope), {
    limit: input.MaxResults ?? 10,
    token: input.NextToken,
    refuse: badToken,
    prefix: folderOf(Path),
    where: (parameter) => isUnder(parameter.name, Path, Recursive) && passes(parameter),
  });
  const wantedLabels = ParameterFilters.find(({ Key }) => Key === "Label")?.Values;
  const found = items.map(async (parameter) => {
    const labelled = parameter.labels.find(({ label }) => wantedLabels?.includes(label));
    const version = labelled && (await findVersion(store, parameter, labelled.number));
    return toWireParameter(parameter, version ?? parameter.current, input.WithDecryption);
  });
  return { Parameters: await Promise.all(found), NextToken: nextToken };
};
