import type { Runtime } from "./runtime.ts";
import type { RuntimeOptions } from "./runtime-options.ts";

interface RuntimeEntry {
  /** Follows its name in the help of `--runtime`. */
  purpose?: string;
  /** On first use, since a runtime's client is slow to import. `create` does not contact the runtime. */
  load(): Promise<{ create(options: RuntimeOptions): Runtime }>;
}

/** The choices of `--runtime`. */
export const RUNTIMES = {
  docker: { load: () => import("./docker/index.ts") },
  kubernetes: { load: () => import("./kubernetes/index.ts") },
  process: { purpose: "to run commands on this machine with no isolation", load: () => import("./process/index.ts") },
} satisfies Record<string, RuntimeEntry>;

export type RuntimeName = keyof typeof RUNTIMES;

export const RUNTIME_NAMES = Object.keys(RUNTIMES) as [RuntimeName, ...RuntimeName[]];

export const RUNTIME_HELP = Object.entries<RuntimeEntry>(RUNTIMES)
  .map(([name, { purpose }]) => (purpose ? `or ${name} ${purpose}` : name))
  .join(", ");

export async function createRuntime(name: RuntimeName, options: RuntimeOptions): Promise<Runtime> {
  return (await RUNTIMES[name].load()).create(options);
}
