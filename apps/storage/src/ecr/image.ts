import { AwsError, type Ecr } from "@slipway/aws-protocol";
import { defineCollection, type Reader, type Transaction } from "@slipway/store";
import { z } from "zod";
import { cleanupOf } from "./activity.ts";
import { idIn, layers } from "./layer.ts";
import type { Manifest } from "./manifest.ts";
import { describe, invalid, isTagMutable, type Repository } from "./repository.ts";

export const TAG = /^\w[\w.-]{0,299}$/;
const MOST_TAGS = 1_000;

const imageSchema = z.object({
  contents: z.string(),
  digest: z.string(),
  text: z.string(),
  mediaType: z.string(),
  artifactType: z.string().optional(),
  layers: z.array(z.string()),
  children: z.array(z.string()),
  /** For an index, those of its largest image. */
  layerBytes: z.number(),
  tags: z.array(z.string()),
  pushedAtMs: z.number(),
});
export type Image = z.infer<typeof imageSchema>;

export const imageIndexes = {
  all: (contents: string) => `ecr-images:${contents}`,
  tags: (contents: string) => `ecr-tags:${contents}`,
  /** The images that need a layer, or the indexes that list an image, by its id. */
  usersOf: (id: string) => `ecr-users:${id}`,
};

export const images = defineCollection<Image>({
  name: "ecr-image",
  schema: imageSchema,
  idOf: (image) => idIn(image, image.digest),
  indexes: (image) => [
    { index: imageIndexes.all(image.contents) },
    ...[...image.layers, ...image.children].map((digest) => ({ index: imageIndexes.usersOf(idIn(image, digest)) })),
  ],
});

/** Two pushes of one tag meet at this record. */
const tags = defineCollection({
  name: "ecr-tag",
  schema: z.object({ contents: z.string(), tag: z.string(), digest: z.string() }),
  idOf: (record) => idIn(record, record.tag),
  indexes: ({ contents, tag }) => [{ index: imageIndexes.tags(contents), order: tag }],
});

/** By its digest if that is given, and otherwise by its tag. */
export async function findImage(reader: Reader, repository: Repository, id: Ecr.ImageIdentifier) {
  const digest = id.imageDigest ?? (await reader.get(tags, idIn(repository, id.imageTag ?? "")))?.digest;
  return digest === undefined ? undefined : reader.get(images, idIn(repository, digest));
}

/** `isNew` is false if the repository had this image already, under this tag if one is given. */
export async function putImage(tx: Transaction, repository: Repository, manifest: Manifest, tag: string | undefined) {
  const { contents } = repository;
  const stored = await tx.get(images, idIn(repository, manifest.digest));
  if (stored && (tag === undefined || stored.tags.includes(tag))) return { image: stored, isNew: false };
  const image = stored ?? (await newImage(tx, repository, manifest));
  if (tag === undefined) return { image: tx.put(images, image), isNew: true };

  if (!TAG.test(tag))
    throw invalid("An image's tag has letters, digits, _, . and -, and starts with none of the last two.");
  if (image.tags.length >= MOST_TAGS) {
    throw new AwsError("LimitExceededException", `An image can have at most ${MOST_TAGS} tags.`);
  }
  const holder = await findImage(tx, repository, { imageTag: tag });
  if (holder && !isTagMutable(repository, tag)) {
    throw new AwsError(
      "ImageTagAlreadyExistsException",
      `The image tag '${tag}' already exists in the '${repository.name}' repository and cannot be overwritten because the tag is immutable.`,
    );
  }
  if (holder) await untag(tx, holder, [tag]);
  tx.put(tags, { contents, tag, digest: image.digest });
  return { image: tx.put(images, { ...image, tags: [...image.tags, tag] }), isNew: true };
}

/** Reading all that it needs here keeps any of that from being removed meanwhile. */
async function newImage(tx: Transaction, repository: Repository, manifest: Manifest): Promise<Image> {
  const idsOf = (digests: string[]) => digests.map((digest) => idIn(repository, digest));
  const requireAll = (code: string, what: string, digests: string[], found: { digest: string }[]) => {
    const present = new Set(found.map(({ digest }) => digest));
    const absent = digests.filter((digest) => !present.has(digest));
    if (absent.length === 0) return;
    throw new AwsError(code, `${what} with digests '[${absent.join(", ")}]' do not exist in ${describe(repository)}`);
  };
  const children = await tx.getMany(images, idsOf(manifest.children));
  requireAll("ReferencedImagesNotFoundException", "Images", manifest.children, children);
  requireAll("LayersNotFoundException", "Layers", manifest.layers, await tx.getMany(layers, idsOf(manifest.layers)));
  const layerBytes = Math.max(manifest.layerBytes, ...children.map((child) => child.layerBytes));
  return { ...manifest, layerBytes, contents: repository.contents, tags: [], pushedAtMs: tx.nowMs };
}

export async function untag(tx: Transaction, image: Image, dropped: string[]): Promise<void> {
  const ids = dropped.map((tag) => idIn(image, tag));
  for (const record of await tx.getMany(tags, ids)) tx.delete(tags, record);
  tx.put(images, { ...image, tags: image.tags.filter((tag) => !dropped.includes(tag)) });
}

export async function removeImage(tx: Transaction, image: Image): Promise<void> {
  await untag(tx, image, image.tags);
  tx.delete(images, image);
  for (const { queue, id } of image.layers.map((digest) => cleanupOf("layer", idIn(image, digest)))) tx.wake(queue, id);
}
