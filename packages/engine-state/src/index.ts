// What all who accept or run work must agree on: whether a container engine answers, and which restarts have passed.
import { defineCollection, isLeaseHeld, type Reader } from "@slipway/store";
import { z } from "zod";

/** Its holder is the one process that may change containers. */
export const ENGINE_LEASE = "engine";

const ID = "current";

/** Written by the engine's owner. */
export const engineStates = defineCollection({
  name: "engine",
  isReplaceable: true,
  schema: z.object({ available: z.boolean() }),
  idOf: () => ID,
});

/**
 * Raised by a start with `--on-restart fail`. Work carries the generation under which it was accepted,
 * so "accepted before the restart" needs no clock.
 */
export const restartMarkers = defineCollection({
  name: "restart-marker",
  isReplaceable: true,
  schema: z.object({ generation: z.number() }),
  idOf: () => ID,
});

export async function readGeneration(reader: Reader): Promise<number> {
  return (await reader.get(restartMarkers, ID))?.generation ?? 0;
}

export async function readEngineState(reader: Reader): Promise<{ available: boolean } | undefined> {
  return reader.get(engineStates, ID);
}

export async function isEngineAvailable(reader: Reader, nowMs: number): Promise<boolean> {
  const [state, owned] = await Promise.all([readEngineState(reader), isLeaseHeld(reader, ENGINE_LEASE, nowMs)]);
  return owned && state?.available === true;
}
