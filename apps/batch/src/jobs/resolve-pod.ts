import type { Batch } from "@slipway/aws-protocol";
import { containerNameOf } from "@slipway/batch-state";
import { checkEksProperties, KUBERNETES_NAMESPACE } from "../resources/eks-properties.ts";
import { allDistinct, demand, hasContent } from "../resources/input-checks.ts";
import { mergeBy, substitute } from "./overrides.ts";

const CONTAINER_NAME = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;
const RESERVED_LABEL = /^(slipway\.|([\w.-]+\.)?(kubernetes\.io|k8s\.io|batch\.amazonaws\.com)\/)/;

/** Applies overrides and parameters to an EKS job's pod, names its containers, and checks the result. */
export function resolvePod(
  { podProperties: pod = {} }: Batch.EksProperties,
  { podProperties: overrides = {} }: Batch.EksPropertiesOverride = {},
  parameters: Record<string, string>,
): Batch.EksPodProperties {
  const resolve = (containers: Batch.EksContainer[] = [], given: Batch.EksContainerOverride[] = [], from = 0) => {
    const names = containers.map((container, i) => containerNameOf(container, from + i));
    const changes = given.filter(hasContent);
    const targets = changes.map(({ name }) => name || (names.length === 1 ? names[0] : undefined));
    demand(
      targets.every((name) => name && names.includes(name)) && allDistinct(targets),
      `Each container override must name another of the pod's containers: ${names.join(", ")}.`,
    );
    return containers.map((each, i) => ({
      ...override(each, changes[targets.indexOf(names[i])], parameters),
      name: names[i],
    }));
  };
  const { labels, annotations, namespace } = overrides.metadata ?? {};
  const resolved = {
    ...pod,
    containers: resolve(pod.containers, overrides.containers),
    initContainers: resolve(pod.initContainers, overrides.initContainers, pod.containers?.length),
    metadata: {
      labels: { ...pod.metadata?.labels, ...labels },
      annotations: { ...pod.metadata?.annotations, ...annotations },
      namespace: namespace || pod.metadata?.namespace,
    },
  };
  checkEksProperties({ podProperties: resolved });
  checkRunnable(resolved);
  return resolved;
}

function override(
  container: Batch.EksContainer,
  { image, command, args, env, resources }: Batch.EksContainerOverride = {},
  parameters: Record<string, string>,
): Batch.EksContainer {
  const words = (given: string[] | undefined, own: string[] | undefined) =>
    (given?.length ? given : own)?.map((word) => substitute(word, parameters));
  return {
    ...container,
    image: image || container.image,
    command: words(command, container.command),
    args: words(args, container.args),
    env: mergeBy("name", container.env, env),
    resources: {
      limits: { ...container.resources?.limits, ...resources?.limits },
      requests: { ...container.resources?.requests, ...resources?.requests },
    },
  };
}

function checkRunnable({ containers = [], initContainers = [], metadata = {} }: Batch.EksPodProperties): void {
  for (const { name = "", volumeMounts = [] } of [...containers, ...initContainers]) {
    demand(CONTAINER_NAME.test(name), `The container name ${name} must be a DNS label.`);
    demand(!volumeMounts.some(({ subPath }) => subPath?.split("/").includes("..")), "subPath must not contain '..'.");
  }
  for (const { name, resources: { limits, requests } = {} } of containers) {
    const { cpu, memory } = { ...limits, ...requests };
    demand(cpu && memory, `The container ${name} needs cpu and memory, as a request or a limit.`);
  }
  demand(
    KUBERNETES_NAMESPACE.test(metadata.namespace || "any"),
    "The namespace must be a DNS label, and not default or kube-*.",
  );
  const reserved = Object.keys(metadata.labels ?? {}).find((key) => RESERVED_LABEL.test(key));
  demand(!reserved, `The label ${reserved} has a reserved prefix.`);
}
