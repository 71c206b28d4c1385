import { isUtf8 } from "node:buffer";
import { findImage, imageIndexes, putImage } from "../image.ts";
import { MOST_MANIFEST_BYTES, readManifest } from "../manifest.ts";
import { invalid, requireRepository } from "../repository.ts";
import { bodyOf, type RegistryHandler, registryError } from "./call.ts";

const MOST_LISTED_TAGS = 1_000;

const identifierOf = (reference: string) =>
  reference.includes(":") ? { imageDigest: reference } : { imageTag: reference };

export const getManifest: RegistryHandler = async ({ store, repository, reference }) => {
  const image = await findImage(store, repository, identifierOf(reference));
  if (!image) throw registryError(404, "MANIFEST_UNKNOWN", "Requested image not found");
  const body = Buffer.from(image.text);
  const headers = { "content-type": image.mediaType, "content-length": body.length };
  return { status: 200, headers: { ...headers, "docker-content-digest": image.digest }, body };
};

export const putManifest: RegistryHandler = async ({ store, request, repository, base, reference }) => {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of bodyOf(request)) {
    bytes += chunk.length;
    if (bytes > MOST_MANIFEST_BYTES) throw registryError(413, "SIZE_INVALID", "A manifest has at most 4 MiB.");
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks);
  if (!isUtf8(body)) throw invalid("A manifest is JSON in UTF-8.");
  const { imageDigest, imageTag } = identifierOf(reference);
  const manifest = readManifest(body.toString(), request.headers["content-type"]?.split(";")[0], imageDigest);
  await store.transact(async (tx) => putImage(tx, await requireRepository(tx, repository), manifest, imageTag));
  const { digest } = manifest;
  return { status: 201, headers: { location: `${base}/manifests/${digest}`, "docker-content-digest": digest } };
};

export const listTags: RegistryHandler = async ({ store, repository, base, query }) => {
  const asked = query.get("n") ?? "";
  const limit = Math.min(/^\d+$/.test(asked) ? Number(asked) : Infinity, MOST_LISTED_TAGS);
  // No tag has a character below this one, so it leaves out the last tag and no other.
  const from = query.has("last") ? `${query.get("last")}!` : undefined;
  const hits = await store.scan(imageIndexes.tags(repository.contents), { from, limit: limit + 1 });
  const tags = hits.slice(0, limit).map(({ order }) => order);
  const last = hits.length > limit && tags.at(-1);
  const link = last && { link: `<${base}/tags/list?n=${limit}&last=${last}>; rel="next"` };
  const body = Buffer.from(JSON.stringify({ name: base.slice("/v2/".length), tags }));
  return { status: 200, headers: { "content-type": "application/json", ...link }, body };
};
