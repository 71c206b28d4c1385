import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { findProgram, run } from "./programs.ts";

const OWN_FOLDER = join(homedir(), ".cache/slipway-tests/compose");
const OWN_PROGRAM = join(OWN_FOLDER, "bin/docker-compose");

/** The words that run Docker Compose 2 or newer. */
export async function findCompose(): Promise<[string, ...string[]] | undefined> {
  if (existsSync(OWN_PROGRAM)) return [OWN_PROGRAM];
  for (const [program, ...args] of [["docker", "compose"], ["docker-compose"]] as const) {
    const version = await run(program, [...args, "version", "--short"]).catch(() => "");
    if (version && !version.startsWith("1.")) return [program, ...args];
  }
  return undefined;
}

/** From conda-forge, since Debian 12 has only version 1. It must come before a private engine, which has no way out. */
export async function installCompose(): Promise<void> {
  if (!findProgram("micromamba") || (await findCompose())) return;
  console.error(`Installing with micromamba, in ${OWN_FOLDER}: docker-compose`);
  const args = ["create", "--yes", "--quiet", "--prefix", OWN_FOLDER, "--channel", "conda-forge", "docker-compose"];
  spawnSync("micromamba", args, { stdio: ["ignore", "ignore", "inherit"] });
}
