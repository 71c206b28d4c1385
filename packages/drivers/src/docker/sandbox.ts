import type Docker from "dockerode";
import type { ContainerSpec, PortBinding, Sandbox } from "../driver.ts";
import { SANDBOX_LABEL, STORE_LABEL, TASK_LABEL } from "./naming.ts";
import { type NetworkPlace, toNetworkRequest } from "./network-request.ts";
import { SANDBOX_IMAGE, SANDBOX_PROGRAM } from "./sandbox-image.ts";

const MIB = 2 ** 20;

/** A container that does nothing but hold a task's namespaces, so that they outlast each of its real containers. */
export function toSandboxRequest(
  spec: ContainerSpec,
  sandbox: Sandbox,
  ports: PortBinding[],
  place: NetworkPlace,
): Docker.ContainerCreateOptions {
  const network = sandbox.network
    ? toNetworkRequest({ ...spec, ports }, place)
    : { HostConfig: { NetworkMode: "none" } };
  return {
    ...network,
    Image: SANDBOX_IMAGE,
    Entrypoint: [SANDBOX_PROGRAM],
    User: "65535:65535",
    // As process 1 it would ignore SIGTERM, and so hold up an engine that shuts down.
    StopSignal: "SIGKILL",
    Labels: { ...network.Labels, [STORE_LABEL]: place.storeId, [TASK_LABEL]: spec.taskId, [SANDBOX_LABEL]: "true" },
    HostConfig: {
      ...network.HostConfig,
      LogConfig: { Type: "none", Config: {} },
      Init: false,
      CapDrop: ["ALL"],
      IpcMode: sandbox.ipc && "shareable",
      ShmSize: sandbox.ipc?.sharedMemoryMiB && sandbox.ipc.sharedMemoryMiB * MIB,
    },
  };
}
