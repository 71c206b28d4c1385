import { readFile } from "node:fs/promises";
import { isIPv4 } from "node:net";
import { z } from "zod";
import type { Whereabouts } from "../container-access.ts";
import { readBody } from "./connection.ts";
import { Inspection } from "./container-state.ts";
import type { Engine } from "./engine.ts";
import { DEFAULT_NETWORK, gatewaysOf, Network } from "./networks.ts";

/** An engine mounts this file from a folder that is named for the container. */
const OWN_HOSTNAME_MOUNT = /\/([0-9a-f]{64})\/(?:userdata\/)?hostname \/etc\/hostname /;

const Info = z.object({ OperatingSystem: z.string().optional(), SecurityOptions: z.array(z.string()).nullish() });

export async function findWhereabouts(
  engine: Engine,
  taskNetwork = DEFAULT_NETWORK,
  mountsFile = "/proc/self/mountinfo",
): Promise<Whereabouts> {
  const ownId = OWN_HOSTNAME_MOUNT.exec(await readFile(mountsFile, "utf8").catch(() => ""))?.[1];
  const own = ownId ? await engine.read(`/containers/${ownId}/json`, Inspection) : undefined;
  // In host network mode it has no address, and is where the host is.
  const networks = Object.entries(own?.NetworkSettings?.Networks ?? {}).filter(([, { IPAddress }]) => IPAddress);
  const [name, network] = networks.find(([each]) => each === taskNetwork) ?? networks[0] ?? [];
  if (network?.IPAddress) {
    return { kind: "container", address: network.IPAddress, isOnTaskNetwork: name === taskNetwork };
  }

  const { OperatingSystem, SecurityOptions } = readBody(await engine.call({ method: "GET", path: "/info" }), Info);
  if (OperatingSystem?.includes("Docker Desktop")) return { kind: "desktop" };
  if (SecurityOptions?.includes("name=rootless")) return { kind: "rootless" };
  const address = (await gatewayOf(engine, taskNetwork)) ?? (await gatewayOf(engine, DEFAULT_NETWORK));
  return address ? { kind: "engine-host", address } : { kind: "desktop" };
}

async function gatewayOf(engine: Engine, name: string): Promise<string | undefined> {
  const network = await engine.read(`/networks/${encodeURIComponent(name)}`, Network);
  return network && gatewaysOf(network).find((address) => isIPv4(address) && !address.startsWith("169.254."));
}
