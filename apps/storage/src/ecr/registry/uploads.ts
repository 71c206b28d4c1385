// Each request's bytes become one blob, and a commit adds that to the upload. The last request checks the digest of them
// all, and one commit turns the upload into a layer.

import { createHash } from "node:crypto";
import { repositoriesAt } from "@slipway/aws-protocol/ecr";
import { type Blob, sizeOf } from "@slipway/blobs";
import type { Reader, Transaction } from "@slipway/store";
import { idIn, layers, uploads } from "../layer.ts";
import { DIGEST } from "../manifest.ts";
import { idOf, repositories, requireRepository } from "../repository.ts";
import { bodyOf, type RegistryAnswer, type RegistryCall, type RegistryHandler, registryError } from "./call.ts";

const MOST_PARTS = 4_200;

async function requireUpload(reader: Reader, { repository, reference }: RegistryCall) {
  const upload = await reader.get(uploads, idIn(repository, reference));
  if (!upload) throw registryError(404, "BLOB_UPLOAD_UNKNOWN", "The repository has no such upload.");
  return upload;
}

const progressOf = ({ base, reference }: RegistryCall, parts: Blob[]) => ({
  location: `${base}/blobs/uploads/${reference}`,
  "docker-upload-uuid": reference,
  range: `0-${Math.max(sizeOf(parts) - 1, 0)}`,
});

const created = ({ base }: RegistryCall, digest: string): RegistryAnswer => ({
  status: 201,
  headers: { location: `${base}/blobs/${digest}`, "docker-content-digest": digest },
});

/** A layer that is there already keeps its own parts. */
async function putLayer(tx: Transaction, call: RegistryCall, digest: string, parts: Blob[]): Promise<void> {
  const repository = await requireRepository(tx, call.repository);
  const stored = await tx.get(layers, idIn(repository, digest));
  tx.put(layers, { contents: repository.contents, digest, parts, ...stored, wantedAtMs: tx.nowMs });
}

export const startUpload: RegistryHandler = async (request) => {
  const { store, query, repository } = request;
  const mounted = query.get("mount");
  if (mounted && (await mount(request, mounted))) return created(request, mounted);
  const call = { ...request, reference: store.newId() };
  await store.transact((tx) => {
    tx.put(uploads, { contents: repository.contents, id: call.reference, parts: [], wantedAtMs: tx.nowMs });
  });
  return query.has("digest") ? finishUpload(call) : { status: 202, headers: progressOf(call, []) };
};

/** Shares another repository's layer, if that has it. */
function mount(call: RegistryCall, digest: string): Promise<boolean> {
  return call.store.transact(async (tx) => {
    const [source] = await tx.getMany(repositories, repositoriesAt(call.query.get("from") ?? "", call.scope).map(idOf));
    const layer = source && (await tx.get(layers, idIn(source, digest)));
    if (layer) await putLayer(tx, call, digest, layer.parts);
    return layer !== undefined;
  });
}

/** Adds the request's body, if it has one. Gives all the parts. */
async function append(call: RegistryCall): Promise<Blob[]> {
  const { store, blobs, request } = call;
  const { "content-length": length, "content-range": range, "transfer-encoding": encoding } = request.headers;
  const { parts } = await requireUpload(store, call);
  if (!encoding && !Number(length)) return parts;
  const outOfOrder = () =>
    registryError(
      416,
      "BLOB_UPLOAD_INVALID",
      "The chunk does not begin where the upload ends.",
      progressOf(call, parts),
    );
  if (range && Number(/\d+/.exec(range)?.[0]) !== sizeOf(parts)) throw outOfOrder();
  if (parts.length >= MOST_PARTS) throw registryError(400, "SIZE_INVALID", `A layer has at most ${MOST_PARTS} chunks.`);
  const commit = (blob: Blob) =>
    store.transact(async (tx) => {
      const upload = await requireUpload(tx, call);
      if (upload.parts.length !== parts.length) throw outOfOrder();
      return tx.put(uploads, { ...upload, parts: [...parts, blob], wantedAtMs: tx.nowMs }).parts;
    });
  return blobs.write(bodyOf(request), commit, Number(length ?? 0));
}

export const appendToUpload: RegistryHandler = async (call) => ({
  status: 202,
  headers: progressOf(call, await append(call)),
});

export const getUpload: RegistryHandler = async (call) => ({
  status: 204,
  headers: progressOf(call, (await requireUpload(call.store, call)).parts),
});

export const finishUpload: RegistryHandler = async (call) => {
  const digest = call.query.get("digest") ?? "";
  if (!DIGEST.test(digest))
    throw registryError(400, "DIGEST_INVALID", "A layer's digest is sha256: and 64 hex digits.");
  const parts = await append(call);
  const hash = createHash("sha256");
  for await (const chunk of call.blobs.read(parts)) hash.update(chunk);
  const isIntact = digest === `sha256:${hash.digest("hex")}`;
  await endUpload(call, isIntact ? (tx) => putLayer(tx, call, digest, parts) : undefined);
  if (!isIntact) throw registryError(400, "DIGEST_INVALID", "The layer does not have the digest that was given.");
  return created(call, digest);
};

export const cancelUpload: RegistryHandler = async (call) => {
  await endUpload(call);
  return { status: 204 };
};

/** Its parts go too, unless `keep` names them. */
async function endUpload(call: RegistryCall, keep?: (tx: Transaction) => Promise<void>): Promise<void> {
  const { parts } = await call.store.transact(async (tx) => {
    const upload = await requireUpload(tx, call);
    tx.delete(uploads, upload);
    await keep?.(tx);
    return upload;
  });
  await call.blobs.release(parts);
}
