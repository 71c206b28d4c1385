import type { ContainerSpec } from "../driver.ts";

/** Limits are ignored, which health says. What would change a command's meaning or its result is refused. */
export function processRefusal(spec: ContainerSpec): string | undefined {
  const asked = {
    mounts: spec.mounts.length || spec.volumesFrom?.length,
    links: spec.links?.length,
    "tmpfs mounts": spec.tmpfs.length,
    "a user": spec.user,
    "a hostname": spec.hostname,
    "a restart policy": spec.restartable,
    "open standard input": spec.interactive,
    "a terminal": spec.terminal,
    GPUs: spec.gpus,
    devices: spec.devices.length,
    "disabled networking": spec.network === "none",
    "a host port that differs from its container port": spec.ports.some(
      ({ hostPort, containerPort }) => hostPort !== 0 && hostPort !== containerPort,
    ),
    "extra hosts": spec.extraHosts.length,
    "DNS settings": spec.dnsServers.length + spec.dnsSearchDomains.length,
    "a read-only root file system": spec.readOnlyRoot,
    "system controls": Object.keys(spec.sysctls).length,
    "privileged mode": spec.privileged,
    capabilities: spec.addCapabilities.length + spec.dropCapabilities.length,
    "security options": spec.securityOptions.length,
  };
  const refused = Object.entries(asked).flatMap(([feature, wanted]) => (wanted ? feature : []));
  if (refused.length === 0) return undefined;
  return `The process runtime does not support ${refused.join(", ")}. Use --runtime docker.`;
}
