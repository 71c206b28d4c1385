import type Docker from "dockerode";
import type { ContainerSpec, HealthCheck, Mount, Ulimit } from "../driver.ts";
import type { EngineFacts } from "./engine.ts";
import { containerName, HOLDER_LABEL, STORE_LABEL, sharedVolumeName, TASK_LABEL, taskVolumeName } from "./naming.ts";
import { type NetworkPlace, portsLabel, toNetworkRequest } from "./network-request.ts";
import { timingLabel, toPodmanCheck, toPodmanTest } from "./podman-health.ts";
import type { Holder } from "./warm-networks.ts";

const MIB = 2 ** 20;
const LOG_FILES = 4;
/** The engine rejects less, though AWS accepts it. */
const MIN_MEMORY_MIB = 6;
const MIN_CPU_SHARES = 2;
const MAX_CPU_SHARES = 262_144;
/** A container's default host name is this much of its id. */
const SHORT_ID_LENGTH = 12;

export interface CreateSettings extends NetworkPlace {
  maxLogBytes: number;
  logDriver: EngineFacts["logDriver"];
  /** For every volume. */
  volumeLabels?: Record<string, string>;
  /** Absent on Docker. */
  podmanVersion?: string;
  /** For a spec that has a sandbox. */
  sandboxId?: string;
  /** Whose network the container joins, in place of having its own. */
  holder?: Holder;
}

/** What the engine would misread, or would quote in an error although it may be a secret. */
export function dockerRefusal(spec: ContainerSpec): string | undefined {
  for (const mount of spec.mounts) {
    if (mount.kind !== "host") continue;
    const badPath = [mount.hostPath, mount.containerPath].find((path) => !path.startsWith("/") || path.includes(":"));
    if (badPath !== undefined) return `The mount path "${badPath}" must be absolute and hold no colon.`;
  }
  const [name] = Object.entries(spec.environment).find(([key, value]) => !key || `${key}${value}`.includes("\0")) ?? [];
  if (name === undefined) return undefined;
  return `The environment variable ${JSON.stringify(name)} needs a name, and may hold no NUL character.`;
}

function toLogConfig({ logDriver, maxLogBytes }: CreateSettings): Docker.HostConfig["LogConfig"] {
  // Podman, which has no `local` driver, keeps one file and empties it when it is full.
  const files = logDriver === "local" ? LOG_FILES : 1;
  // Each read would have to unpack the older files, if they were compressed.
  return {
    Type: logDriver,
    Config: { "max-size": `${Math.ceil(maxLogBytes / files)}`, "max-file": `${files}`, compress: "false" },
  };
}

export function toCreateRequest(spec: ContainerSpec, settings: CreateSettings): Docker.ContainerCreateOptions {
  const { storeId } = settings;
  const { sandbox } = spec;
  const inSandbox = `container:${settings.sandboxId}`;
  const network = toNetworkChoice(spec, settings);
  const health = toHealthRequest(spec, settings);
  return {
    ...network,
    Image: spec.image,
    // To the engine an empty list would clear the image's entry point.
    Entrypoint: spec.entryPoint?.length ? spec.entryPoint : undefined,
    Cmd: spec.command?.length ? spec.command : undefined,
    Env: Object.entries(spec.environment).map(([name, value]) => `${name}=${value}`),
    Labels: {
      ...usersOwn(spec.labels),
      ...network.Labels,
      ...health.Labels,
      [STORE_LABEL]: storeId,
      [TASK_LABEL]: spec.taskId,
    },
    WorkingDir: spec.workingDirectory,
    User: spec.user,
    OpenStdin: spec.interactive,
    Tty: spec.terminal,
    Healthcheck: health.Healthcheck,
    HostConfig: {
      AutoRemove: false,
      RestartPolicy: { Name: "no" },
      LogConfig: toLogConfig(settings),
      ...toResources(spec),
      ...network.HostConfig,
      // A bind, unlike a mount, makes a missing host folder, as ECS does.
      Binds: spec.mounts.flatMap((mount) =>
        mount.kind === "host" ? `${mount.hostPath}:${mount.containerPath}:${mount.readOnly ? "ro" : "rw"}` : [],
      ),
      Mounts: spec.mounts.flatMap((mount) => (mount.kind === "host" ? [] : toVolume(mount, spec.taskId, settings))),
      VolumesFrom: spec.volumesFrom?.map(
        ({ name, readOnly }) => containerName(storeId, name) + (readOnly ? ":ro" : ""),
      ),
      Tmpfs: Object.fromEntries(
        spec.tmpfs.map(({ containerPath, sizeMiB, options }) => [
          containerPath,
          [...options, `size=${sizeMiB}m`].join(),
        ]),
      ),
      ReadonlyRootfs: spec.readOnlyRoot,
      Init: spec.init,
      Sysctls: spec.sysctls,
      Privileged: spec.privileged,
      CapAdd: spec.addCapabilities,
      CapDrop: spec.dropCapabilities,
      Devices: spec.devices.map(({ hostPath, containerPath, permissions }) => ({
        PathOnHost: hostPath,
        PathInContainer: containerPath,
        CgroupPermissions: permissions,
      })),
      SecurityOpt: spec.securityOptions,
      PidMode: spec.hostPid ? "host" : sandbox?.pid ? inSandbox : undefined,
      IpcMode: spec.hostIpc ? "host" : spec.noIpc ? "none" : sandbox?.ipc && inSandbox,
    },
  };
}

function toNetworkChoice(spec: ContainerSpec, settings: CreateSettings): Docker.ContainerCreateOptions {
  const { holder, sandboxId, podmanVersion } = settings;
  const joining = (id: string | undefined) => ({ NetworkMode: `container:${id}` });
  if (holder) return { Labels: { [HOLDER_LABEL]: holder.name }, HostConfig: joining(holder.id) };
  if (!spec.sandbox?.network) return toNetworkRequest(spec, settings);
  // Docker passes on the sandbox's host name. Podman would make another, which resolves to loopback.
  const Hostname = podmanVersion && sandboxId?.slice(0, SHORT_ID_LENGTH);
  return { Hostname, Labels: portsLabel(spec), HostConfig: joining(sandboxId) };
}

/** ECS runs only the health check of a task definition, never the image's. */
function toHealthRequest(
  { healthCheck: check }: ContainerSpec,
  { podmanVersion }: CreateSettings,
): Docker.ContainerCreateOptions {
  if (!check) return { Healthcheck: { Test: ["NONE"] } };
  if (!podmanVersion) return { Healthcheck: { Test: ["CMD", ...check.command], ...toHealthTiming(check) } };
  const Test = toPodmanTest(check.command, podmanVersion);
  return { Labels: timingLabel(check), Healthcheck: { Test, ...toHealthTiming(toPodmanCheck(check)) } };
}

function toHealthTiming(check: HealthCheck): Docker.HealthConfig {
  const toNs = (ms: number) => Math.ceil(ms) * 1_000_000;
  return {
    Interval: toNs(check.intervalMs),
    // Since Docker 25 a check would otherwise run every 5 s during the start period.
    StartInterval: toNs(check.intervalMs),
    Timeout: toNs(check.timeoutMs),
    Retries: check.retries,
    // Zero would stand for the image's own.
    StartPeriod: toNs(check.startPeriodMs || 1),
  };
}

function toResources(spec: ContainerSpec): Docker.HostConfig {
  const toBytes = (mib: number | undefined) => (mib ? Math.max(mib, MIN_MEMORY_MIB) * MIB : undefined);
  const memoryBytes = toBytes(spec.memoryMiB);
  const { cpuShares } = spec;
  return {
    Memory: memoryBytes,
    // Memory and swap together. Left out, it would allow as much swap again.
    MemorySwap: memoryBytes && memoryBytes + (spec.swapMiB ?? 0) * MIB,
    MemoryReservation: toBytes(spec.memoryReservationMiB),
    MemorySwappiness: spec.swappiness,
    CpuShares: cpuShares === undefined ? undefined : Math.min(Math.max(cpuShares, MIN_CPU_SHARES), MAX_CPU_SHARES),
    ShmSize: spec.sharedMemoryMiB && spec.sharedMemoryMiB * MIB,
    Ulimits: spec.ulimits.map(toUlimit),
    DeviceRequests: spec.gpus ? [{ Count: spec.gpus, Capabilities: [["gpu"]] }] : undefined,
  };
}

export const toUlimit = ({ name, soft, hard }: Ulimit): Docker.Ulimit => ({ Name: name, Soft: soft, Hard: hard });

/** The driver trusts its own labels, so a user cannot set them. */
function usersOwn(labels: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([name]) => !name.startsWith("slipway.")));
}

/** The engine makes the volume along with the container, so a failed pull leaves none behind. */
function toVolume(
  mount: Exclude<Mount, { kind: "host" }>,
  taskId: string,
  { storeId, volumeLabels }: CreateSettings,
): Docker.MountSettings {
  const ofTask = mount.kind === "task";
  return {
    Type: "volume",
    Source: ofTask ? taskVolumeName(storeId, taskId, mount.name) : sharedVolumeName(storeId, mount.name),
    Target: mount.containerPath,
    ReadOnly: mount.readOnly,
    VolumeOptions: {
      NoCopy: false,
      Labels: {
        ...usersOwn(mount.labels),
        ...volumeLabels,
        [STORE_LABEL]: storeId,
        ...(ofTask && { [TASK_LABEL]: taskId }),
      },
      DriverConfig: { Name: mount.driver || "local", Options: mount.driverOptions ?? {} },
    },
  };
}
