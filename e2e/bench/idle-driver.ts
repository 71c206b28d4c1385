import { once } from "node:events";
import type { ContainerState, Driver } from "@slipway/drivers";

/** A driver that runs nothing, which leaves only Slipway's own work to measure. It is for the benchmark alone. */
export function createIdleDriver(): Driver {
  const containers = new Map<string, { taskId: string; state: ContainerState }>();
  const nothing = async () => undefined;
  const unsupported = () => Promise.reject(new Error("The idle driver runs nothing."));
  return {
    name: "process",
    access: { whereabouts: async () => ({ kind: "loopback" }), describe: nothing, exec: unsupported },
    probe: async () => ({ description: "a driver that does no work" }),
    refusal: () => undefined,
    findImage: async () => ({}),
    pull: unsupported,
    async create({ name, taskId }) {
      if (!containers.has(name)) containers.set(name, { taskId, state: { status: "created" } });
      return name;
    },
    async start(id) {
      const container = containers.get(id);
      const times = { startedAtMs: Date.now(), finishedAtMs: Date.now() };
      if (container) container.state = { status: "exited", ...times, exitCode: 0, outOfMemory: false };
    },
    restart: unsupported,
    inspect: async (id) => containers.get(id)?.state ?? { status: "gone" },
    signal: nothing,
    async *readOutput() {},
    awaitOutput: nothing,
    remove: async (id) => void containers.delete(id),
    release: nothing,
    list: async () => [...containers].map(([id, { taskId }]) => ({ id, taskId, running: false })),
    listUnused: async () => [],
    removeUnused: async () => false,
    watch: async (_, signal) => ({ ended: once(signal, "abort").then(nothing) }),
  };
}
