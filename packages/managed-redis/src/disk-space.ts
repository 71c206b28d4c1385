import { statfsSync } from "node:fs";

/** Redis exits when a write fails. Refusing writes a little earlier keeps it up, so that reads still work. */
const RESERVED_BYTES = 256 * 1024;
/** With less than this left, one large commit may not have fitted. */
const SCARCE_BYTES = 16 * 1024 * 1024;

export const isDiskFull = (folder: string) => freeBytes(folder) < RESERVED_BYTES;
export const isDiskNearlyFull = (folder: string) => freeBytes(folder) < SCARCE_BYTES;

export const diskIsFull = (dataDir: string) =>
  `The disk that holds the data folder ${dataDir} is full. Nothing can be stored until there is room on it.`;

export function freeBytes(folder: string): number {
  const { blocks, bsize, bfree, bavail } = statfsSync(folder);
  // Some file systems give no figures.
  if (blocks === 0) return Infinity;
  return bsize * (process.getuid?.() === 0 ? bfree : bavail);
}
