import type { ServiceModel, Shape } from "../src/model.ts";

interface ShapeRef {
  shape: string;
  locationName?: string;
  queryName?: string;
}

interface BotocoreShape {
  type: Shape["type"];
  members?: Record<string, ShapeRef>;
  required?: string[];
  member?: ShapeRef;
  key?: ShapeRef;
  value?: ShapeRef;
  enum?: string[];
  pattern?: string;
  min?: number;
  max?: number;
  document?: boolean;
}

export interface BotocoreModel {
  metadata: {
    protocol: string;
    apiVersion: string;
    targetPrefix?: string;
    jsonVersion?: string;
    xmlNamespace?: string;
  };
  operations: Record<string, { http: { method: string; requestUri: string }; input?: ShapeRef; output?: ShapeRef }>;
  shapes: Record<string, BotocoreShape>;
}

/** Places where the real service does not keep to its own model. */
const CORRECTIONS: Record<string, Record<string, (shape: BotocoreShape) => BotocoreShape>> = {
  batch: {
    // A job has no start time until it starts.
    JobDetail: (shape) => ({ ...shape, required: shape.required?.filter((name) => name !== "startedAt") }),
    // Clients send an empty map, and AWS answers with one.
    TagrisTagsMap: (shape) => ({ ...shape, min: undefined }),
    // Accepted in any case, and returned in lower case.
    RetryAction: () => ({ type: "string" }),
  },
  ec2: {
    // Slipway's container instance is of no type that AWS sells.
    InstanceType: () => ({ type: "string" }),
  },
};

/** The members whose name on the wire is not their own. */
function renamed(shape: BotocoreShape, nameOf: (ref: ShapeRef) => string | undefined) {
  const names = Object.entries(shape.members ?? {}).flatMap(([member, ref]) => {
    const name = nameOf(ref);
    return name && name !== member ? [[member, name]] : [];
  });
  return names.length > 0 ? Object.fromEntries(names) : undefined;
}

/** Of the services here, only EC2 renames anything in forms and XML. */
function withEc2Names(reduced: Shape, shape: BotocoreShape): Shape {
  if (reduced.type === "list") return { ...reduced, xmlName: shape.member?.locationName };
  if (reduced.type !== "structure") return reduced;
  const formName = (ref: ShapeRef) => ref.queryName ?? ref.locationName?.replace(/^./, (first) => first.toUpperCase());
  return { ...reduced, formNames: renamed(shape, formName), xmlNames: renamed(shape, (ref) => ref.locationName) };
}

function reduceShape(shape: BotocoreShape, visit: (ref: ShapeRef | undefined) => string): Shape {
  const bounds = { min: shape.min, max: shape.max };
  if (shape.document) return { type: "document" };
  switch (shape.type) {
    case "structure": {
      const members = Object.entries(shape.members ?? {}).map(([name, ref]) => [name, visit(ref)]);
      return { type: "structure", members: Object.fromEntries(members), required: shape.required };
    }
    case "list":
      return { type: "list", member: visit(shape.member), ...bounds };
    case "map":
      return { type: "map", key: visit(shape.key), value: visit(shape.value), ...bounds };
    case "string":
      return { type: "string", enum: shape.enum, pattern: shape.pattern, ...bounds };
    default:
      return { type: shape.type, ...bounds };
  }
}

/** Keeps the shapes that operations reach, without their documentation. */
export function reduceModel(service: string, source: BotocoreModel, kept: string[] | "all"): ServiceModel {
  const { protocol, apiVersion, targetPrefix, jsonVersion, xmlNamespace = "" } = source.metadata;
  const shapes = new Map<string, Shape | undefined>();
  const visit = (ref: ShapeRef | undefined): string => {
    const shape = ref && source.shapes[ref.shape];
    if (!shape) throw new Error(`The ${service} model lacks the shape ${ref?.shape}`);
    if (!shapes.has(ref.shape)) {
      shapes.set(ref.shape, undefined);
      const reduced = reduceShape(CORRECTIONS[service]?.[ref.shape]?.(shape) ?? shape, visit);
      shapes.set(ref.shape, protocol === "ec2" ? withEc2Names(reduced, shape) : reduced);
    }
    return ref.shape;
  };
  const operations = Object.entries(source.operations)
    .filter(([name]) => kept === "all" || kept.includes(name))
    .map(([name, { http, input, output }]) => [
      name,
      { method: http.method, path: http.requestUri, input: input && visit(input), output: output && visit(output) },
    ]);
  const sorted = [...shapes].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    targetPrefix,
    jsonVersion: targetPrefix && jsonVersion !== "1.1" ? jsonVersion : undefined,
    query:
      protocol === "query" || protocol === "ec2"
        ? { flavour: protocol, version: apiVersion, namespace: xmlNamespace }
        : undefined,
    isPartial: kept !== "all",
    operations: Object.fromEntries(operations),
    shapes: Object.fromEntries(sorted.flatMap(([name, shape]) => (shape ? [[name, shape]] : []))),
  };
}
