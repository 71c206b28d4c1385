import { uniqueName } from "../support/clients.ts";
import { shell, sized } from "../support/jobs.ts";

/** A node range whose container runs `script`. */
export const range = (targetNodes, script, container) => ({
  targetNodes,
  container: { image: "busybox", command: shell(script), resourceRequirements: sized(1, 64), ...container },
});

/** Gives the definition's ARN. */
export async function registerNodes({ batch }, numNodes, nodeRangeProperties, { mainNode = 0, ...request } = {}) {
  const { jobDefinitionArn } = await batch.registerJobDefinition({
    jobDefinitionName: uniqueName("nodes"),
    type: "multinode",
    nodeProperties: { numNodes, mainNode, nodeRangeProperties },
    ...request,
  });
  return jobDefinitionArn;
}
