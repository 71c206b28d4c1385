import { type OperationModel, type ServiceModel, structureOf } from "../model.ts";
import { pathOf, queryOf } from "../wire.ts";
import type { BoundParts } from "./bindings.ts";

/** The operations that share a method and a path. */
export interface RestRoute {
  method: string;
  /** As the model writes it, without a query. */
  path: string;
  /** Names the operation whose fixed query and required members a request has most of. */
  choose(request: Pick<BoundParts, "query" | "headers">): string | undefined;
}

type Mark = (request: Pick<BoundParts, "query" | "headers">) => boolean;

interface Candidate {
  name: string;
  marks: Mark[];
  /** Names in the query that rule it out. */
  foreign: string[];
}

export function restRoutesOf(model: ServiceModel): RestRoute[] {
  const routes = new Map<string, { method: string; path: string; candidates: Candidate[] }>();
  const selectors = new Set(Object.values(model.operations).flatMap((each) => queryNamesOf(model, each).required));
  for (const [name, operation] of Object.entries(model.operations)) {
    const { method } = operation;
    const path = pathOf({ url: operation.path });
    const route = routes.get(`${method} ${path}`) ?? { method, path, candidates: [] };
    route.candidates.push({ name, marks: marksOf(model, operation), foreign: foreignTo(model, operation, selectors) });
    routes.set(`${method} ${path}`, route);
  }
  return [...routes.values()].map(({ method, path, candidates }) => {
    // With no rival, a missing member is the input check's to name.
    const sole = candidates.length === 1 ? candidates[0]?.name : undefined;
    const ranked = candidates.toSorted((a, b) => b.marks.length - a.marks.length);
    const choose: RestRoute["choose"] = (request) => {
      const fits = ({ marks, foreign }: Candidate) =>
        marks.every((mark) => mark(request)) && !foreign.some((name) => request.query.has(name));
      return sole ?? ranked.find(fits)?.name;
    };
    return { method, path, choose };
  });
}

function queryNamesOf(model: ServiceModel, { path, input }: OperationModel) {
  const { bindings = {}, required = [] } = structureOf(model, input);
  const namesOf = (members: string[]) => [
    ...queryOf({ url: path }).keys(),
    ...members.flatMap((member) => (bindings[member]?.location === "querystring" ? bindings[member].name : [])),
  ];
  return { required: namesOf(required), all: namesOf(Object.keys(bindings)) };
}

/** A change that is meant for another operation must not fall to this one, as `DELETE /bucket?acl` would to DeleteBucket. */
function foreignTo(model: ServiceModel, operation: OperationModel, selectors: Set<string>): string[] {
  const { all } = queryNamesOf(model, operation);
  return operation.method === "GET" ? [] : [...selectors].filter((name) => !all.includes(name));
}

function marksOf(model: ServiceModel, { path, input }: OperationModel): Mark[] {
  const { bindings = {}, required = [] } = structureOf(model, input);
  const fixed = [...queryOf({ url: path })].map(
    ([name, value]): Mark =>
      ({ query }) =>
        value ? query.get(name) === value : query.has(name),
  );
  const members = required.flatMap((member): Mark[] => {
    const { location, name = "" } = bindings[member] ?? {};
    if (location === "querystring") return [({ query }) => query.has(name)];
    return location === "header" ? [({ headers }) => headers[name] !== undefined] : [];
  });
  return [...fixed, ...members];
}

/** Replaces each `{label}` and `{label+}` of a path. */
export function fillLabels(path: string, fill: (label: string, isGreedy: boolean) => string): string {
  return path.replace(/\{(\w+)(\+?)\}/g, (_, label: string, plus: string) => fill(label, plus === "+"));
}
