// What all who accept or run work must agree on: whether a container engine answers, and which restarts have passed.
import { defineCollection, isLeaseHeld, type Reader } from "@slipway/store";
import { z } from "zod";

/** What a runtime is used for. Each such use has an owner and an availability of its own, whichever runtime fills it. */
export interface RuntimeRole {
  /** Of its availability record. */
  id: string;
  /** Its holder is the one process that may change that runtime's tasks. */
  lease: string;
}

const ID = "current";

/** The one that `--runtime` names, which runs ECS tasks. */
export const ECS_RUNTIME: RuntimeRole = { id: ID, lease: "engine" };

/** Written by each runtime's owner. */
export const runtimeAvailability = defineCollection({
  name: "engine",
  isReplaceable: true,
  schema: z.object({ id: z.string().default(ECS_RUNTIME.id), available: z.boolean() }),
  idOf: ({ id }) => id,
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

/** Nothing until an owner has tried the runtime. */
export async function readAvailability(reader: Reader, { id }: RuntimeRole): Promise<boolean | undefined> {
  return (await reader.get(runtimeAvailability, id))?.available;
}

export async function isRuntimeAvailable(reader: Reader, role: RuntimeRole, nowMs: number): Promise<boolean> {
  const [available, owned] = await Promise.all([
    readAvailability(reader, role),
    isLeaseHeld(reader, role.lease, nowMs),
  ]);
  return owned && available === true;
}
