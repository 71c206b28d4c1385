import { execFile, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

const SYSTEM_FOLDERS = ["/usr/sbin", "/sbin"];

/** Gives what the program printed, and fails with its complaint. */
export async function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
  return (await promisify(execFile)(program, args, options)).stdout.trim();
}

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...SYSTEM_FOLDERS];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Whether a program that some tests need is here. If not, it says which ones are left out. */
export function hasProgram(name: string, tests: string): boolean {
  if (findProgram(name)) return true;
  process.stderr.write(`\n!! SKIPPED: ${tests}, as ${name} is not on PATH.\n`);
  return false;
}

/** Takes programs and the Debian packages that hold them, and installs the missing ones if it is root. */
export function installPrograms(packages: Record<string, string>): void {
  const missing = Object.entries(packages).filter(([program]) => !findProgram(program));
  if (missing.length === 0 || process.getuid?.() !== 0 || !findProgram("apt-get")) return;
  const names = missing.map(([, name]) => name);
  console.error(`Installing with apt-get: ${names.join(", ")}`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...names]]) {
    spawnSync("apt-get", ["-o", "DPkg::Lock::Timeout=120", ...args], { env, stdio: ["ignore", "ignore", "inherit"] });
  }
}
