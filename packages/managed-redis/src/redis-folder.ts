import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { manifestPathOf } from "./append-only-file.ts";
import { diskIsFull, isDiskFull, isDiskNearlyFull } from "./disk-space.ts";
import { hasCode } from "./errors.ts";
import { inodeOf, redisFolderOf } from "./folder.ts";

/** Names the store that the folder holds, for a copy of the folder to see. It is empty until the store has opened. */
const STORE_ID_FILE = "store-id";

/** Where a store's data is. Older data tells only its host and path. */
export interface Location {
  host: string;
  path: string;
  /** As `device:inode`. Renaming a folder keeps it, and copying does not. */
  inode?: string;
}

/** The files of a running store: where they are, whether they are the original's, and whether they can be written. */
export class RedisFolder {
  readonly location: Location;
  readonly path: string;
  private readonly storeIdPath: string;
  /** Held open, so that no other file can be given its inode. */
  private storeIdFile: number | undefined;
  private readonly storeIdInode: bigint;
  /** Not under Redis 6, nor if the data is in a container. */
  private readonly hasManifest: boolean;

  constructor(dataDir: string, path: string) {
    this.path = path;
    this.location = { host: hostname(), path: realpathSync(dataDir), inode: inodeOf(path) };
    this.storeIdPath = join(path, STORE_ID_FILE);
    this.storeIdFile = openSync(this.storeIdPath, "a", 0o600);
    this.storeIdInode = fstatSync(this.storeIdFile, { bigint: true }).ino;
    this.hasManifest = existsSync(manifestPathOf(path));
  }

  /** Whether this is a copy of the folder in which the store was last opened, and not that folder, moved or not. */
  isCopyOf(last: Location, storeId: string): boolean {
    const here = this.location;
    // Devices are numbered anew at each boot, so only an inode's own number tells that it is another.
    const [lastDevice, lastNumber] = last.inode?.split(":") ?? [];
    const [device, number] = here.inode?.split(":") ?? [];
    const isOtherFolder = lastNumber !== undefined && lastNumber !== number;
    // A backup that is put back takes the original's place. But two containers can each have a folder at one path.
    if (last.path === here.path) return isOtherFolder && last.host !== here.host;
    if (this.isHeldElsewhere(last.path, storeId)) return true;
    // The original may have been moved itself. Across file systems, a move is a copy whose original is gone.
    return isOtherFolder && lastDevice === device;
  }

  markAs(storeId: string): void {
    if (readFileSync(this.storeIdPath, "utf8") !== storeId) writeFileSync(this.storeIdPath, storeId);
  }

  /** False once the files are deleted, moved or replaced. Redis would not notice: it has them open. */
  isInPlace(): boolean {
    try {
      if (this.hasManifest && !existsSync(manifestPathOf(this.path))) return false;
      return statSync(this.storeIdPath, { bigint: true }).ino === this.storeIdInode;
    } catch {
      return false;
    }
  }

  /** Why a write must be refused now, if it must. */
  writeObstacle(): string | undefined {
    return this.obstacle(isDiskFull);
  }

  /** What is to blame if Redis does not answer, unless it is Redis itself. */
  outageCause(): string | undefined {
    return this.obstacle(isDiskNearlyFull);
  }

  close(): void {
    if (this.storeIdFile !== undefined) closeSync(this.storeIdFile);
    this.storeIdFile = undefined;
  }

  private obstacle(lacksRoom: (folder: string) => boolean): string | undefined {
    const { path } = this.location;
    if (this.isInPlace()) return lacksRoom(this.path) ? diskIsFull(path) : undefined;
    return `The data folder ${path} was deleted or moved, so nothing can be stored. Restart Slipway.`;
  }

  /** In doubt it is: to take the containers and volumes of a living original is the worse mistake. */
  private isHeldElsewhere(dataDir: string, storeId: string): boolean {
    const other = redisFolderOf(dataDir);
    try {
      if (inodeOf(other) === this.location.inode) return false;
      const path = join(other, STORE_ID_FILE);
      return !existsSync(path) || ["", storeId].includes(readFileSync(path, "utf8"));
    } catch (error) {
      return !hasCode(error, "ENOENT", "ENOTDIR");
    }
  }
}
