import { ALL_GPUS, type ContainerSpec } from "../driver.ts";

/** A node gives a pod's tmpfs no options. These change nothing, or can be given in another way. */
const PLAIN_TMPFS_OPTIONS = ["defaults", "rw", "ro", "exec", "suid", "dev"];

/** Only an image knows its users' names, and a pod takes numbers. */
export function idsOf(user: string): { runAsUser: number; runAsGroup?: number } | undefined {
  const [, uid, gid] = /^(\d+)(?::(\d+))?$/.exec(user.replace(/(?<=^|:)root(?=$|:)/g, "0")) ?? [];
  return uid === undefined ? undefined : { runAsUser: Number(uid), runAsGroup: gid ? Number(gid) : undefined };
}

/** What a pod cannot give one of its containers. `all` holds that one too. */
export function podRefusal(spec: ContainerSpec, all: ContainerSpec[]): string | undefined {
  const others = all.filter((other) => other !== spec);
  const differs = (part: (each: ContainerSpec) => unknown) =>
    others.some((other) => JSON.stringify(part(other)) !== JSON.stringify(part(spec)));
  const portsOf = ({ ports }: ContainerSpec) => ports.map((port) => `${port.containerPort}/${port.protocol}`);
  const asked = {
    "a restart policy": spec.restartable,
    volumesFrom: spec.volumesFrom?.length,
    "a user or group given by name": spec.user && !idsOf(spec.user),
    "disabled networking": spec.network === "none",
    "ipcMode none": spec.noIpc,
    devices: spec.devices.length,
    "ALL as a count of GPUs": spec.gpus === ALL_GPUS,
    swap: spec.swapMiB,
    "a ulimit other than nofile": spec.ulimits.some(({ name }) => name !== "nofile"),
    "a security option other than no-new-privileges": spec.securityOptions.some((each) => each !== "no-new-privileges"),
    "tmpfs mount options": spec.tmpfs.some(({ options }) =>
      options.some((each) => !PLAIN_TMPFS_OPTIONS.includes(each)),
    ),
    "a volume driver or its options": spec.mounts.some(
      (mount) =>
        mount.kind !== "host" &&
        ((mount.driver || "local") !== "local" || Object.keys(mount.driverOptions ?? {}).length),
    ),
    "a UDP host port": !spec.mayMovePorts && spec.network === "bridge" && spec.ports.some((p) => p.protocol === "udp"),
    "an init process for one of several containers, unless pidMode is task":
      spec.init && others.length && !spec.sandbox?.pid && !spec.hostPid,
    "a port that another container of the task has too": others
      .flatMap(portsOf)
      .some((port) => portsOf(spec).includes(port)),
    "a hostname that the task's other containers lack": spec.hostname && differs(({ hostname }) => hostname),
    "DNS settings that differ between containers": differs((each) => [each.dnsServers, each.dnsSearchDomains]),
  };
  const refused = Object.entries(asked).flatMap(([feature, wanted]) => (wanted ? feature : []));
  return refused.length > 0 ? `The Kubernetes runtime does not support ${refused.join("; ")}.` : undefined;
}
