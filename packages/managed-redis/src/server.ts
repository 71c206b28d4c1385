import { join } from "node:path";
import type { Redis } from "ioredis";

export const LOG_FILE = "redis.log";

export const logPathOf = (folder: string) => join(folder, LOG_FILE);

export const SETTINGS = {
  appendonly: "yes",
  appendfsync: "always",
  "maxmemory-policy": "noeviction",
  save: "",
  // Redis would take a damaged length in mid-file for a torn end, and drop all that follows without a copy.
  "aof-load-truncated": "no",
  // Until the server's version is known: see snapshots.ts.
  "aof-use-rdb-preamble": "no",
  // Its housekeeping, ten times a second by default, is a third of what an idle Slipway costs.
  hz: "2",
};

/** One way to run Redis on a folder. Only the holder of that folder's lock may start or remove it. */
export interface Server {
  readonly url: string;
  connect(): Redis;
  /** True from launch to exit, whoever launched it and whether or not it answers. */
  isRunning(): Promise<boolean>;
  start(): Promise<void>;
  /** Kills the server if it still runs, and clears up after it. */
  remove(): Promise<void>;
  /** Kills the server if it can be told without the folder, whose path may lead to another one by now. */
  abandon(): Promise<void>;
}
