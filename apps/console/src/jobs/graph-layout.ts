import { Graph, layout } from "@dagrejs/dagre";
import type { JobGraph } from "@slipway/console-api";

export const NODE_SIZE = { width: 150, height: 46 };
/** Past this a drawing is a tangle, and takes seconds to lay out. */
const MOST_EDGES = 120;
const LOOP_DEPTH = 19;
const LABEL_SIZE = { width: 52, height: 14, labelpos: "c" };

interface Point {
  x: number;
  y: number;
}

export interface GraphLayout {
  width: number;
  height: number;
  /** Each node's top left corner, by id. */
  corners: Map<string, Point>;
  lines: { path: string; label: string; labelAt: Point }[];
}

function labelOf({ isPaired, childIndex }: JobGraph["edges"][number]): string {
  if (isPaired) return "N to N";
  return childIndex === undefined ? "" : `child ${childIndex}`;
}

/** Left to right, with each job after those that it depends on. */
export function layOut({ nodes, edges }: JobGraph): GraphLayout {
  const drawn = edges.length > MOST_EDGES ? withoutImplied(edges) : edges;
  return layOutLabelled(
    nodes.map(({ id }) => id),
    drawn.map((edge) => ({ ...edge, label: labelOf(edge) })),
  );
}

/** Left to right. The edges may form loops. */
export function layOutLabelled(ids: string[], edges: { from: string; to: string; label?: string }[]): GraphLayout {
  // Ids may be users' text, and the library keeps them as an object's keys.
  const keyOf = (id: string) => `node ${id}`;
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 12,
    edgesep: 12,
    ranksep: 40,
    marginx: 16,
    marginy: 16,
  });
  for (const id of ids) graph.setNode(keyOf(id), { ...NODE_SIZE });
  for (const edge of edges) {
    const [from, to] = [keyOf(edge.from), keyOf(edge.to)];
    const label = graph.hasEdge(from, to) ? "several" : (edge.label ?? "");
    graph.setEdge(from, to, { label, ...(label && LABEL_SIZE) });
  }
  layout(graph);
  const side = (id: string, sign: number): Point => {
    const { x, y } = graph.node(id);
    return { x: x + (sign * NODE_SIZE.width) / 2, y };
  };
  const lines = graph.edges().map((edge) => {
    const { points, label, x = 0, y = 0 } = graph.edge(edge);
    if (graph.node(edge.w).x <= graph.node(edge.v).x) {
      return { path: loopBack(side(edge.v, 0.2), side(edge.w, -0.2)), label, labelAt: { x, y } };
    }
    // Between neighbouring columns, one curve reads better than two.
    const bends = points.length > 3 || label ? points.slice(1, -1) : [];
    return { path: curveThrough([side(edge.v, 1), ...bends, side(edge.w, -1)]), label, labelAt: { x, y } };
  });
  const cornerOf = ({ x, y }: Point) => ({ x, y: y - NODE_SIZE.height / 2 });
  const corners = new Map(ids.map((id) => [id, cornerOf(side(keyOf(id), -1))]));
  const { width, height } = graph.graph();
  return { width, height, corners, lines };
}

/** Leaves out each dependency that a longer chain of them already implies. */
function withoutImplied(edges: JobGraph["edges"]): JobGraph["edges"] {
  const known = new Map<string, Set<string>>();
  const parentsOf = (id: string) => edges.filter(({ to }) => to === id).map(({ from }) => from);
  function distantAncestorsOf(id: string): Set<string> {
    const ancestors =
      known.get(id) ??
      new Set(parentsOf(id).flatMap((parent) => [...parentsOf(parent), ...distantAncestorsOf(parent)]));
    known.set(id, ancestors);
    return ancestors;
  }
  return edges.filter(({ from, to }) => !distantAncestorsOf(to).has(from));
}

function curveThrough(points: Point[]): string {
  const parts = points.map(({ x, y }, i) => {
    const from = points[i - 1];
    return from ? `C${(from.x + x) / 2} ${from.y} ${(from.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return `${parts.join("")}l-5-3.5m5 3.5l-5 3.5`;
}

/** From under one node to under an earlier one, or the same. */
function loopBack(from: Point, to: Point): string {
  const [fromY, toY] = [from.y + NODE_SIZE.height / 2, to.y + NODE_SIZE.height / 2];
  const lowest = Math.max(fromY, toY) + LOOP_DEPTH;
  return `M${from.x} ${fromY}C${from.x} ${lowest} ${to.x} ${lowest} ${to.x} ${toY}l-2 6m2-6l5 3`;
}
