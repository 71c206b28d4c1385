import { expect, it } from "vitest";
import { layOut } from "./graph-layout.ts";

/** Jobs in a row, each of which depends on all those before it. */
function chainOf(length) {
  const nodes = Array.from({ length }, (_, i) => ({ id: `job-${i}` }));
  return { nodes, edges: nodes.flatMap(({ id: to }, i) => nodes.slice(0, i).map(({ id: from }) => ({ from, to }))) };
}

it("puts each job to the right of those that it depends on, with a line for each dependency", () => {
  const { corners, lines } = layOut(chainOf(4));
  const lefts = [...corners.values()].map(({ x }) => x);
  expect(lefts).toEqual([...new Set(lefts)].sort((a, b) => a - b));
  expect(lines).toHaveLength(6);
});

it("draws only the chain of a graph that would be a tangle", () => {
  expect(layOut(chainOf(21)).lines).toHaveLength(20);
});
