import { createHash } from "node:crypto";
import { AwsError, parseJson } from "@slipway/aws-protocol";
import { z } from "zod";
import { invalid } from "./repository.ts";

export const DIGEST = /^sha256:[0-9a-f]{64}$/;
export const MOST_MANIFEST_BYTES = 4 * 1024 * 1024;
const MOST_REFERENCES = 4_200;

const descriptor = z.object({
  mediaType: z.string().max(255).optional(),
  digest: z.string().regex(DIGEST),
  size: z.int().min(0),
  urls: z.array(z.string()).optional(),
});
// The length comes first, since zod would report each item of a long list.
const descriptors = z.array(z.unknown()).max(MOST_REFERENCES).pipe(z.array(descriptor));
const head = z.object({
  schemaVersion: z.literal(2),
  mediaType: z.string().optional(),
  artifactType: z.string().max(255).optional(),
});

const imageManifest = head.extend({ config: descriptor, layers: descriptors }).transform((manifest) => ({
  artifactType: manifest.artifactType ?? manifest.config.mediaType,
  // One with URLs is held elsewhere, as Windows' base layers are.
  layers: [manifest.config, ...manifest.layers.filter(({ urls }) => !urls?.length)].map(({ digest }) => digest),
  children: [],
  layerBytes: manifest.layers.reduce((sum, { size }) => sum + size, 0),
}));

const imageIndex = head.extend({ manifests: descriptors }).transform(({ artifactType, manifests }) => ({
  artifactType,
  layers: [],
  children: manifests.map(({ digest }) => digest),
  layerBytes: 0,
}));

const FORMATS = new Map<string, z.ZodType<Pick<Manifest, "artifactType" | "layers" | "children" | "layerBytes">>>([
  ["application/vnd.docker.distribution.manifest.v2+json", imageManifest],
  ["application/vnd.docker.distribution.manifest.list.v2+json", imageIndex],
  ["application/vnd.oci.image.manifest.v1+json", imageManifest],
  ["application/vnd.oci.image.index.v1+json", imageIndex],
]);

export interface Manifest {
  /** As it was sent, since the digest is of these very bytes. */
  text: string;
  digest: string;
  mediaType: string;
  artifactType?: string;
  /** The digests of the blobs that it needs, its configuration among them. */
  layers: string[];
  /** The digests of an index's manifests. */
  children: string[];
  layerBytes: number;
}

/** `sentType` is for a manifest that does not name its own. */
export function readManifest(text: string, sentType?: string, expectedDigest?: string): Manifest {
  const json = parseJson(text);
  const mediaType = head.safeParse(json).data?.mediaType ?? sentType ?? "";
  const { data } = FORMATS.get(mediaType)?.safeParse(json) ?? {};
  if (!data) {
    throw invalid(
      "Invalid parameter at 'ImageManifest': it is no Docker or OCI manifest or index of schema version 2.",
    );
  }
  const digest = `sha256:${createHash("sha256").update(text).digest("hex")}`;
  if (expectedDigest !== undefined && expectedDigest !== digest) {
    throw new AwsError("ImageDigestDoesNotMatchException", `The manifest's digest is ${digest}, not the one given.`);
  }
  return { ...data, text, digest, mediaType, layers: [...new Set(data.layers)], children: [...new Set(data.children)] };
}
