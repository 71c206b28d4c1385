import { StoreUnavailableError } from "@slipway/store";

export const shuttingDown = () => new StoreUnavailableError("Slipway is shutting down.");

/** Nothing was stored. */
export class DiskFullError extends Error {
  override name = "DiskFullError";
}

/** A record names a blob that the folder does not hold whole. */
export class MissingBlobError extends Error {
  override name = "MissingBlobError";
}
