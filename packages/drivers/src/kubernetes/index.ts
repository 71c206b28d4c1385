import type { Runtime } from "../runtime.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { type ClusterChoice, KubeApi } from "./api.ts";
import { KubernetesRuntime } from "./kubernetes-runtime.ts";
import { STORE_LABEL } from "./naming.ts";
import { KINDS, listObjects } from "./store-objects.ts";

export { BarePods, barePodName, type PodReport, type PodTemplate } from "./bare-pods.ts";
export { lostHostReason } from "./pod-state.ts";
export { hostPathWithin } from "./pod-volumes.ts";

export const create = (options: RuntimeOptions): Runtime => new KubernetesRuntime(options);

/** Throws unless the kubeconfig has that cluster. It makes no call. */
export const checkCluster = (cluster: ClusterChoice): void => void new KubeApi(cluster);

/** By store id: how many objects each Slipway has in the namespace. */
export async function countObjects(cluster: ClusterChoice): Promise<Map<string, number>> {
  const api = new KubeApi(cluster);
  const counts = new Map<string, number>();
  for (const kind of KINDS) {
    for (const { labels } of await listObjects(api, kind)) {
      const storeId = labels[STORE_LABEL] ?? "";
      counts.set(storeId, (counts.get(storeId) ?? 0) + 1);
    }
  }
  return counts;
}
