import type { ContainerSpec } from "../driver.ts";

/** What Podman's Docker API rejects obscurely, or takes and then ignores. */
export function podmanRefusal({ links, gpus }: ContainerSpec): string | undefined {
  if (links?.length) return "Podman does not support links; use awsvpc, in which containers share localhost";
  if (gpus) return "Slipway cannot give a container GPUs on Podman; use Docker";
  return undefined;
}
