import { diskIsFull } from "./disk-space.ts";

/** An error that is shown to the user as it is, so it stays one line whatever a path or a program put in it. */
class OneLineError extends Error {
  constructor(message: string, options?: ErrorOptions) {
    super(message.replace(/\s*[\r\n]\s*/g, " "), options);
  }
}

/** The data folder is in use, or cannot be made or written. */
export class DataFolderError extends OneLineError {
  override name = "DataFolderError";
}

/** Redis could not be found, started or stopped. */
export class ManagedRedisError extends OneLineError {
  override name = "ManagedRedisError";
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function unusableFolder(dataDir: string, cause: unknown): DataFolderError {
  if (hasCode(cause, "ENOSPC", "EDQUOT")) return new DataFolderError(diskIsFull(dataDir), { cause });
  return new DataFolderError(`The data folder ${dataDir} cannot be used: ${messageOf(cause)}`, { cause });
}
