import { spawn } from "node:child_process";
import { rm } from "node:fs/promises";
import type { Settings } from "@slipway/config";
import type { Cleanups } from "./cleanups.ts";
import { StartupError } from "./startup-error.ts";

/** The pipe closes when this process ends, however it does. A clean stop has removed the folder by then. */
const AWAIT_DEATH = 'read -r _; [ -d "$0" ] && exec "$@"';

/** Sees to it that the data folder goes at the end, and that `sweeper` runs if this process is killed. */
export function keepNothing(settings: Settings, sweeper: string[] | undefined, cleanups: Cleanups): void {
  if (!sweeper) throw new StartupError("A service that runs alone shares its data, so it cannot be --ephemeral.");
  const { dataDir, runtime, kubeContext = "", kubeNamespace = "" } = settings;
  const sweep = [...sweeper, dataDir, runtime, kubeContext, kubeNamespace];
  const watcher = spawn("/bin/sh", ["-c", AWAIT_DEATH, dataDir, ...sweep], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without it, only a kill leaves anything behind.
  watcher.on("error", () => {}).unref();
  cleanups.add(() => watcher.stdin.destroy());
  cleanups.add(() => rm(dataDir, { recursive: true, force: true, maxRetries: 5 }));
}
