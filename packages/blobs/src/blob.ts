import type { IndexEntry } from "@slipway/store";
import { z } from "zod";

export const BLOB_ID = /^[0-9a-f]{32}$/;
/** Has an entry for each blob that each record names. The order is the blob's id. */
export const NAMED_BLOBS = "blobs:named";

export const blobSchema = z.object({ id: z.string().regex(BLOB_ID), size: z.number() });
/** Bytes that never change. Longer content, such as an upload in parts, is a list of them. */
export type Blob = z.infer<typeof blobSchema>;

export interface ByteRange {
  start: number;
  /** Exclusive. */
  end: number;
}

/**
 * For a collection's `indexes`: a blob stays for as long as some record names it in this way. A record may name a blob
 * that `BlobStore.write` hands it, or one that another record names which the same transaction has read.
 */
export const namesBlobs = (blobs: Blob[]): IndexEntry[] => blobs.map(({ id }) => ({ index: NAMED_BLOBS, order: id }));

export const sizeOf = (blobs: Blob[]) => blobs.reduce((sum, { size }) => sum + size, 0);

/** The pieces of these blobs that make up a range of their joined bytes. */
export function piecesOf(blobs: Blob[], range: ByteRange): (ByteRange & { id: string })[] {
  let offset = 0;
  return blobs.flatMap(({ id, size }) => {
    const piece = { id, start: Math.max(range.start - offset, 0), end: Math.min(range.end - offset, size) };
    offset += size;
    return piece.start < piece.end ? piece : [];
  });
}
