import { decodePageToken, encodePageToken, type S3 } from "@slipway/aws-protocol";
import { sizeOf } from "@slipway/blobs";
import { idsOf, type Reader } from "@slipway/store";
import { ownerOf } from "../access.ts";
import { invalidArgument } from "../errors.ts";
import { encoderFor, listingOutput, listKeys, pageSizeOf } from "../listing.ts";
import type { Operation } from "../operation.ts";
import { requireBucket } from "../records/bucket.ts";
import { currentVersions, keysOf, lastModifiedOf, rankOf, type StoredObject, versionsOf } from "../records/object.ts";
import { findVersion, rankInVersionId, unlessMarker } from "../versions.ts";

const summaryOf = ({ content: { etag, blobs, checksum } }: StoredObject) => ({
  ETag: etag,
  Size: sizeOf(blobs),
  ChecksumAlgorithm: checksum && [checksum.algorithm],
  ChecksumType: checksum?.type,
});

const storageClassOf = ({ description }: StoredObject) => description.headers.StorageClass ?? "STANDARD";

async function listCurrent(reader: Reader, input: S3.ListObjectsV2Request, after: string | undefined) {
  const bucket = await requireBucket(reader, input);
  const MaxKeys = pageSizeOf(input.MaxKeys);
  const page = await listKeys(
    reader,
    keysOf(bucket.name),
    input,
    MaxKeys,
    after ? { key: after, ranks: [] } : undefined,
  );
  const objects = (await reader.getMany(currentVersions, idsOf(page.items))).flatMap(
    (each) => unlessMarker(each) ?? [],
  );
  const [encode, Owner] = [encoderFor(input), input.FetchOwner ? ownerOf(bucket) : undefined];
  const Contents = objects.map((object) => ({
    Key: encode(object.key),
    LastModified: lastModifiedOf(object),
    StorageClass: storageClassOf(object),
    Owner,
    ...summaryOf(object),
  }));
  return { output: { Name: bucket.name, MaxKeys, Contents, ...listingOutput(input, page) }, lastKey: page.next?.key };
}

export const listObjects: Operation<"ListObjects"> = async (input, { store }) => {
  const { output, lastKey } = await listCurrent(store, { ...input, FetchOwner: true }, input.Marker);
  const encode = encoderFor(input);
  return { ...output, Marker: encode(input.Marker ?? ""), NextMarker: input.Delimiter ? encode(lastKey) : undefined };
};

export const listObjectsV2: Operation<"ListObjectsV2"> = async (input, { store }) => {
  const { Bucket, ContinuationToken, StartAfter } = input;
  const after = decodePageToken(Bucket, ContinuationToken, () =>
    invalidArgument("The continuation token provided is incorrect"),
  );
  const { output, lastKey } = await listCurrent(store, input, after ?? StartAfter);
  return {
    ...output,
    KeyCount: output.Contents.length + output.CommonPrefixes.length,
    StartAfter: encoderFor(input)(StartAfter),
    ContinuationToken,
    NextContinuationToken: encodePageToken(Bucket, lastKey),
  };
};

async function versionMarkerOf(
  reader: Reader,
  { Bucket, KeyMarker: key, VersionIdMarker }: S3.ListObjectVersionsRequest,
) {
  if (!VersionIdMarker) return key ? { key, ranks: [] } : undefined;
  if (!key) throw invalidArgument("A version-id marker cannot be specified without a key marker.");
  const rank = rankInVersionId(VersionIdMarker);
  if (rank) return { key, ranks: [rank] };
  // With the null version gone, the key is listed from its start, so that none of its versions is missed.
  const found = await findVersion(reader, Bucket, key, VersionIdMarker);
  return { key, ranks: [found ? rankOf(found.version.sequence) : "0"] };
}

export const listObjectVersions: Operation<"ListObjectVersions"> = async (input, { store }) => {
  const bucket = await requireBucket(store, input);
  const MaxKeys = pageSizeOf(input.MaxKeys);
  const page = await listKeys(store, versionsOf(bucket.name), input, MaxKeys, await versionMarkerOf(store, input));
  const found = await Promise.all(page.items.map(({ key, ranks }) => findVersion(store, bucket.name, key, ranks[1])));
  const [encode, Owner] = [encoderFor(input), ownerOf(bucket)];
  const [Versions, DeleteMarkers]: [S3.ObjectVersion[], S3.DeleteMarkerEntry[]] = [[], []];
  for (const { version, isCurrent: IsLatest } of found.flatMap((each) => each ?? [])) {
    const entry = {
      Key: encode(version.key),
      VersionId: version.versionId,
      IsLatest,
      LastModified: lastModifiedOf(version),
      Owner,
    };
    // The model allows a version only one class, but S3 gives any.
    if (version.content)
      Versions.push({ ...entry, ...summaryOf(version), StorageClass: storageClassOf(version) as "STANDARD" });
    else DeleteMarkers.push(entry);
  }
  return {
    ...listingOutput(input, page),
    Name: bucket.name,
    MaxKeys,
    KeyMarker: encode(input.KeyMarker ?? ""),
    VersionIdMarker: input.VersionIdMarker ?? "",
    NextKeyMarker: encode(page.next?.key),
    NextVersionIdMarker: page.next?.ranks[1],
    Versions,
    DeleteMarkers,
  };
};
