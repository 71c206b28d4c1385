import { Graph, layout } from "@dagrejs/dagre";
import type { JobGraph } from "@slipway/console-api";

export const NODE_SIZE = { width: 150, height: 46 };
/** Past this a drawing is a tangle, and takes seconds to lay out. */
const MOST_EDGES = 120;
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
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 12,
    edgesep: 12,
    ranksep: 40,
    marginx: 16,
    marginy: 16,
  });
  for (const { id } of nodes) graph.setNode(id, { ...NODE_SIZE });
  for (const edge of edges.length > MOST_EDGES ? withoutImplied(edges) : edges) {
    const label = graph.hasEdge(edge.from, edge.to) ? "several" : labelOf(edge);
    graph.setEdge(edge.from, edge.to, { label, ...(label && LABEL_SIZE) });
  }
  layout(graph);
  const side = (id: string, sign: number): Point => {
    const { x, y } = graph.node(id);
    return { x: x + (sign * NODE_SIZE.width) / 2, y };
  };
  const lines = graph.edges().map((edge) => {
    const { points, label, x = 0, y = 0 } = graph.edge(edge);
    // Between neighbouring columns, one curve reads better than two.
    const bends = points.length > 3 || label ? points.slice(1, -1) : [];
    return { path: curveThrough([side(edge.v, 1), ...bends, side(edge.w, -1)]), label, labelAt: { x, y } };
  });
  const corners = new Map(nodes.map(({ id }) => [id, { x: side(id, -1).x, y: side(id, -1).y - NODE_SIZE.height / 2 }]));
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
