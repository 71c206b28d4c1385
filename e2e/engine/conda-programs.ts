import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { findProgram, run } from "./programs.ts";

const FOLDER = join(homedir(), ".cache/slipway-tests");

/** The words that run Docker Compose 2 or newer. */
export async function findCompose(): Promise<[string, ...string[]] | undefined> {
  for (const [program, ...args] of [["docker", "compose"], ["docker-compose"]] as const) {
    const version = await run(program, [...args, "version", "--short"]).catch(() => "");
    if (version && !version.startsWith("1.")) return [program, ...args];
  }
  return undefined;
}

/** By package: whether its program is here. Debian 12 has only version 1 of the first, and lacks the second. */
const PACKAGES = {
  "docker-compose": findCompose,
  "aws-session-manager-plugin": async () => findProgram("session-manager-plugin"),
};

/** Installs what is missing from conda-forge, onto PATH. It must come before a private engine, which has no way out. */
export async function installCondaPrograms(): Promise<void> {
  for (const [name, find] of Object.entries(PACKAGES)) {
    const prefix = join(FOLDER, name);
    process.env.PATH = join(prefix, "bin") + delimiter + process.env.PATH;
    if (!findProgram("micromamba") || (await find())) continue;
    console.error(`Installing with micromamba, in ${prefix}: ${name}`);
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", name];
    spawnSync("micromamba", args, { stdio: ["ignore", "ignore", "inherit"] });
  }
}
