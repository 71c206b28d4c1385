/** Nothing was stored. */
export class DiskFullError extends Error {
  override name = "DiskFullError";
}

/** A record names a blob that the folder does not hold whole. */
export class MissingBlobError extends Error {
  override name = "MissingBlobError";
}
