import type { Batch } from "@slipway/aws-protocol";
import { cpusOf } from "@slipway/batch-state";
import { checkContainerCount, checkImage, checkVariableName } from "./container-properties.ts";
import { allDistinct, checkAtLeast, checkCount, checkOneOf, demand } from "./input-checks.ts";
import { LEAST_MEMORY_MIB } from "./size.ts";

export const KUBERNETES_NAMESPACE = /^(?!default$|kube-)[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const MOST_INIT_CONTAINERS = 10;
const GPU = "nvidia.com/gpu";

export function checkEksProperties({ podProperties = {} }: Batch.EksProperties): void {
  const { containers = [], initContainers = [], volumes = [], dnsPolicy } = podProperties;
  checkContainerCount(containers);
  checkCount("initContainers", initContainers, MOST_INIT_CONTAINERS);
  checkOneOf("dnsPolicy", dnsPolicy, ["Default", "ClusterFirst", "ClusterFirstWithHostNet"]);
  const all = [...containers, ...initContainers];
  demand(allDistinct(all.flatMap(({ name }) => name ?? [])), "Container names must be unique.");
  const volumeNames = volumes.map(({ name }) => name);
  demand(allDistinct(volumeNames), "Volume names must be unique.");

  for (const { image, imagePullPolicy, env = [], volumeMounts = [], resources } of all) {
    checkImage(image);
    checkOneOf("imagePullPolicy", imagePullPolicy, ["Always", "IfNotPresent", "Never"]);
    for (const { name } of env) checkVariableName(name);
    for (const { name = "" } of volumeMounts)
      demand(volumeNames.includes(name), `Unknown volume '${name}' in volumeMounts.`);
    checkResources(resources);
  }
}

function checkResources({ limits = {}, requests = {} }: Batch.EksContainerResourceRequirements = {}): void {
  for (const { cpu, memory, [GPU]: gpus } of [limits, requests]) {
    demand(cpu === undefined || (cpusOf(cpu) > 0 && cpusOf(cpu) % 0.25 === 0), "cpu must be a multiple of 0.25.");
    demand(memory === undefined || /^\d+Mi$/.test(memory), "memory must be a whole number with the suffix Mi.");
    checkAtLeast("memory", memory === undefined ? undefined : Number.parseInt(memory, 10), LEAST_MEMORY_MIB);
    demand(gpus === undefined || /^\d+$/.test(gpus), `${GPU} must be a whole number.`);
  }
  for (const name of ["memory", GPU]) {
    demand(
      !limits[name] || !requests[name] || limits[name] === requests[name],
      `The limit for ${name} must equal its request.`,
    );
  }
  demand(
    !limits.cpu || !requests.cpu || cpusOf(limits.cpu) >= cpusOf(requests.cpu),
    "The limit for cpu must be at least its request.",
  );
}

export function normalizeEksProperties({ podProperties }: Batch.EksProperties): Batch.EksProperties {
  return { podProperties: { hostNetwork: true, ...podProperties } };
}
