export { type Blob, type ByteRange, blobSchema, namesBlobs, sizeOf } from "./blob.ts";
export { BlobStore } from "./blob-store.ts";
export { DiskFullError, MissingBlobError } from "./errors.ts";
