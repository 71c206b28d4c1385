import type { Batch } from "@slipway/aws-protocol";
import { checkCount, checkRange, demand } from "./input-checks.ts";
import { acceptWorkload } from "./workload.ts";

const MOST_NODES = 1_000;
const MOST_RANGES = 5;
const TARGET_NODES = /^(?:(\d+)|(\d*):(\d*))$/;

/** Checks a multi-node definition's nodes and adds AWS's defaults. */
export function acceptNodeProperties(properties: Batch.NodeProperties): Batch.NodeProperties {
  const { numNodes, mainNode, nodeRangeProperties } = properties;
  checkNodeCount(numNodes, mainNode);
  checkCount("nodeRangeProperties", nodeRangeProperties, MOST_RANGES);

  const ranges = nodeRangeProperties.map(({ targetNodes }) => nodeRangeOf(targetNodes, numNodes));
  const tooLong = nodeRangeProperties[ranges.findIndex(({ last }) => last >= numNodes)];
  demand(!tooLong, outOfRange(tooLong?.targetNodes ?? "", numNodes));
  for (let node = 0; node < numNodes; node++) {
    demand(
      ranges.some(({ first, last }) => first <= node && node <= last),
      `Node ranges must cover every node, but node ${node} is in none.`,
    );
  }
  const onEks = nodeRangeProperties.filter(({ eksProperties }) => eksProperties);
  demand(onEks.length === 0 || onEks.length === ranges.length, "EKS and ECS node ranges cannot be mixed.");

  return {
    ...properties,
    nodeRangeProperties: nodeRangeProperties.map((range) => {
      checkCount("instanceTypes", range.instanceTypes, 1);
      return {
        ...range,
        ...acceptWorkload(range, "EC2", `Must specify container for node range ${range.targetNodes}.`),
      };
    }),
  };
}

export function checkNodeCount(numNodes: number, mainNode: number): void {
  checkRange("numNodes", numNodes, 1, MOST_NODES);
  demand(mainNode >= 0 && mainNode < numNodes, "Main node index is out of range, must be less than numNodes.");
}

const outOfRange = (targetNodes: string, numNodes: number) =>
  `Node range ${targetNodes} is out of range for ${numNodes} nodes.`;

/** Reads `a:b`, `:b`, `a:` or a lone index. Both ends are included, and the last may lie past the nodes. */
export function nodeRangeOf(targetNodes: string, numNodes: number): { first: number; last: number } {
  const match = TARGET_NODES.exec(targetNodes);
  demand(match, `Node range ${targetNodes} is not valid.`);
  const [, only, from = only, to = only] = match;
  const [first, last] = [Number(from || 0), Number(to || numNodes - 1)];
  demand(first <= last && first < numNodes, outOfRange(targetNodes, numNodes));
  return { first, last };
}
