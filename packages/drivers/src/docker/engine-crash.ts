import { z } from "zod";
import { readBody } from "./connection.ts";
import { FROM_THE_START, readPastEvents, toSeconds } from "./container-events.ts";
import { type Inspection, TimeMs } from "./container-state.ts";
import type { Engine } from "./engine.ts";

/** How long the engine may take, as it boots, from settling its containers to making its network. */
const BOOT_MS = 60_000;

const Network = z.object({ Created: TimeMs });
const DieEvent = z.object({ Action: z.literal("die") });

/**
 * Whether an exit was the work of the engine's own recovery. A Docker engine that boots after a crash stops the
 * containers that survived, and records exit code 255 for those that did not, with no mark on either. It then makes its
 * default network anew, which dates the boot by the same clock as the exit.
 */
export async function endedByRecovery(engine: Engine, { Id, State }: Inspection): Promise<boolean> {
  const { product, version } = await engine.facts();
  if (product !== "Docker") return false;
  const network = await engine.call({ method: "GET", path: "/networks/bridge" });
  if (network.status === 404) return false;
  const bootedAtMs = readBody(network, Network).Created;
  if (State.FinishedAt > bootedAtMs || State.FinishedAt < bootedAtMs - BOOT_MS) return false;

  // Three releases recorded a success instead.
  if (State.ExitCode === (/^24\.0\.[0-2]\b/.test(version) ? 0 : 255)) return true;
  // The engine keeps events in memory only, so one from before its network was made comes from this boot.
  const filters = { container: [Id], event: ["die"] };
  const query = { since: FROM_THE_START, until: toSeconds(bootedAtMs), filters };
  return (await readPastEvents(engine, query, DieEvent)).length > 0;
}
