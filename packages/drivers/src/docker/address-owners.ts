import { z } from "zod";
import type { AddressOwner } from "../container-access.ts";
import { RuntimeUnavailableError } from "../driver.ts";
import { readBody } from "./connection.ts";
import { Inspection, Labels } from "./container-state.ts";
import type { Engine } from "./engine.ts";
import { HOLDER_LABEL, STORE_LABEL, TASK_LABEL } from "./naming.ts";
import type { NetworkPlace } from "./network-request.ts";
import { DEFAULT_NETWORK, gatewaysOf, hasAddress, Network } from "./networks.ts";
import type { StoreContainers } from "./store-containers.ts";

/** Podman has the second name too. */
const DEFAULT_NETWORKS = [DEFAULT_NETWORK, "podman"];

const Listed = Network.extend({ Id: z.string(), Name: z.string(), Driver: z.string(), Labels });
type Listed = z.infer<typeof Listed>;
const Endpoint = z.object({ IPv4Address: z.string().optional(), IPv6Address: z.string().optional() });
const Members = z.object({ Containers: z.record(z.string(), Endpoint).nullish() });

/** Says who has an address. The engine is asked each time, since it soon gives an address to the next container. */
export class AddressOwners {
  readonly #engine: Engine;
  readonly #containers: StoreContainers;
  readonly #place: NetworkPlace;
  /** As last seen, so that callers from elsewhere are still served while the engine is away. */
  #networks: Listed[] = [];

  constructor(engine: Engine, containers: StoreContainers, place: NetworkPlace) {
    this.#engine = engine;
    this.#containers = containers;
    this.#place = place;
  }

  async readNetworks(): Promise<void> {
    const all = readBody(await this.#engine.call({ method: "GET", path: "/networks" }), z.array(Listed));
    // Any other kind may share its subnet with real machines.
    this.#networks = all.filter((network) => network.Driver === "bridge" || this.#isNamedForTasks(network));
  }

  async ownerOf(address: string): Promise<AddressOwner> {
    // Any container may have a link-local address, of which the engine knows nothing.
    if (address.startsWith("fe80:")) return { kind: "stranger" };
    await this.readNetworks().catch((error) => {
      if (!(error instanceof RuntimeUnavailableError)) throw error;
    });
    const network = this.#networks.find((each) => hasAddress(each, address));
    if (!network || gatewaysOf(network).includes(address)) return { kind: "host" };

    const container = await this.#containerAt(network, address);
    if (!container) return { kind: "stranger" };
    const labels = container.Config.Labels ?? {};
    if (labels[STORE_LABEL] === this.#place.storeId) return this.#taskOf(labels);
    const isSlipways = STORE_LABEL in labels || STORE_LABEL in (network.Labels ?? {});
    if (isSlipways || DEFAULT_NETWORKS.includes(network.Name)) return { kind: "stranger" };
    return { kind: this.#isNamedForTasks(network) ? "guest" : "host" };
  }

  /** A network lists a container before its command runs. The list of containers shows the address only later. */
  async #containerAt({ Id }: Listed, address: string): Promise<Inspection | undefined> {
    const members = Object.entries((await this.#engine.read(`/networks/${Id}`, Members))?.Containers ?? {});
    const [id] = members.find(([, each]) => Object.values(each).some((cidr) => cidr?.split("/")[0] === address)) ?? [];
    return id ? this.#engine.read(`/containers/${id}/json`, Inspection) : undefined;
  }

  /** A holder has the address for the container that has joined it. */
  async #taskOf({ [TASK_LABEL]: own, [HOLDER_LABEL]: holder }: Record<string, string>): Promise<AddressOwner> {
    const taskId = own ?? (await this.#containers.list([`${HOLDER_LABEL}=${holder}`]))[0]?.taskId;
    return taskId ? { kind: "task", taskId } : { kind: "stranger" };
  }

  #isNamedForTasks({ Id, Name }: Listed): boolean {
    return [Name, Id, Id.slice(0, 12)].includes(this.#place.taskNetwork ?? "");
  }
}
