import type { Received } from "./bodies/receive.ts";
import type { CallContext } from "./operation.ts";
import { type Part, partId, parts, requireUpload, type UploadReference } from "./records/upload.ts";

/** It replaces an earlier part with the same number. */
export async function savePart(
  { store, blobs }: CallContext,
  input: UploadReference & { PartNumber: number },
  received: Received,
): Promise<Part> {
  const { UploadId: uploadId, PartNumber: number } = input;
  const { part, earlier } = await store.transact(async (tx) => {
    const [earlier] = await Promise.all([tx.get(parts, partId(uploadId, number)), requireUpload(tx, input)]);
    return { earlier, part: tx.put(parts, { uploadId, number, ...received, modifiedAtMs: tx.nowMs }) };
  });
  if (earlier) await blobs.release([earlier.blob]);
  return part;
}
