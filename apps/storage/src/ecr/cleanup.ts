import type { Blob } from "@slipway/blobs";
import type { NextLook } from "@slipway/queues";
import type { Collection, Transaction } from "@slipway/store";
import { imageIndexes, images, removeImage } from "./image.ts";
import { layerIndex, layers, uploads } from "./layer.ts";
import type { EcrContext } from "./operation.ts";

/** How long a push may take from one of its layers to its manifest. */
const KEPT_FOR_PUSH_MS = 6 * 60 * 60_000;
const RECORDS_PER_LOOK = 50;

interface Step {
  unnamed?: Blob[];
  againAtMs?: number;
}

/** Removes an upload that was given up, a layer that no image needs, or part of what a deleted repository held. */
export async function cleanUp({ store, blobs }: EcrContext, subject: string): Promise<NextLook> {
  const [kind, id = ""] = subject.split(" ");
  const { unnamed = [], againAtMs } = await store.transact(async (tx): Promise<Step> => {
    if (kind === "contents") return dropContents(tx, id);
    if (kind === "upload") return dropUnwanted(tx, uploads, id);
    return (await tx.guardedSize(imageIndexes.usersOf(id))) > 0 ? {} : dropUnwanted(tx, layers, id);
  });
  await blobs.release(unnamed);
  return againAtMs;
}

async function dropUnwanted<T extends { parts: Blob[]; wantedAtMs: number }>(
  tx: Transaction,
  collection: Collection<T>,
  id: string,
): Promise<Step> {
  const record = await tx.get(collection, id);
  if (!record) return {};
  const dueAtMs = record.wantedAtMs + KEPT_FOR_PUSH_MS;
  if (dueAtMs > tx.nowMs) return { againAtMs: dueAtMs };
  tx.delete(collection, record);
  return { unnamed: record.parts };
}

async function dropContents(tx: Transaction, contents: string): Promise<Step> {
  const page = { limit: RECORDS_PER_LOOK };
  const heldImages = (await tx.page(images, imageIndexes.all(contents), page)).items;
  const heldLayers = (await tx.page(layers, layerIndex(contents), page)).items;
  for (const image of heldImages) await removeImage(tx, image);
  for (const layer of heldLayers) tx.delete(layers, layer);
  const isEmpty = heldImages.length + heldLayers.length === 0;
  return { unnamed: heldLayers.flatMap(({ parts }) => parts), againAtMs: isEmpty ? undefined : tx.nowMs };
}
