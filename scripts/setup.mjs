// Installs the workspace if its manifests have changed, and with --build brings the bundle up to date.
// With --redis it also sees to it that Slipway can get a Redis.
// An old Node must get as far as the version check, so this file keeps to what Node 12 can parse.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Holds the fingerprint of the last install that finished. */
const STAMP = "node_modules/.slipway-installed";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { engines, packageManager } = JSON.parse(readFileSync("package.json", "utf8"));

checkPlatform();
checkNode();
install();
if (process.argv.includes("--build")) build();
if (process.argv.includes("--redis")) ensureRedis();

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function checkPlatform() {
  if (process.platform !== "win32") return;
  fail("On Windows, Slipway needs WSL 2. Run it there: see https://learn.microsoft.com/windows/wsl/install.");
}

function checkNode() {
  const oldest = engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  fail(`Slipway needs Node ${oldest} or newer, and this is ${process.versions.node}. See https://nodejs.org.`);
}

function install() {
  const wanted = fingerprint();
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === wanted) return;
  if (existsSync(STAMP)) writeFileSync(STAMP, "");
  console.error(`Installing dependencies with ${packageManager}.`);
  const [program, ...args] = [
    ...pinnedPnpm(),
    "install",
    "--frozen-lockfile",
    // The build tools are needed even under NODE_ENV=production.
    "--prod=false",
    "--config.confirm-modules-purge=false",
    "--config.update-notifier=false",
  ];
  // npm hands its own flags down. --silent would hide pnpm's errors, and the --force of an install from a git URL
  // would have it fetch every package again, for every platform.
  const env = { ...process.env };
  for (const flag of ["loglevel", "force", "global", "dry_run"]) delete env[`npm_config_${flag}`];
  const { status, error } = spawnSync(program, args, { env, stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) fail(`The install failed${error ? `: ${error.message}` : ""}.`);
  writeFileSync(STAMP, wanted);
}

/** Changes with anything that decides what an install puts in node_modules. */
function fingerprint() {
  const members = ["apps", "packages"].flatMap((parent) => readdirSync(parent).map((name) => `${parent}/${name}`));
  const manifests = [".", "e2e", ...members].map((folder) => `${folder}/package.json`).filter(existsSync);
  const hash = createHash("sha256").update(`${process.platform} ${process.arch} ${process.cwd()}`);
  for (const path of ["pnpm-lock.yaml", "pnpm-workspace.yaml", ...manifests]) hash.update(readFileSync(path));
  return hash.digest("hex");
}

function pinnedPnpm() {
  const { stdout } = spawnSync("pnpm", ["--version"], { encoding: "utf8" });
  return `pnpm@${stdout}`.trim() === packageManager ? ["pnpm"] : ["npx", "--yes", packageManager];
}

function ensureRedis() {
  spawnSync(process.execPath, ["--import", "tsx", "scripts/ensure-redis.mjs", "--to-start"], { stdio: "inherit" });
}

function build() {
  // Turbo looks for pnpm on PATH.
  const PATH = resolve("node_modules/.bin") + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, TURBO_TELEMETRY_DISABLED: "1" };
  const { status, error, stdout, stderr } = spawnSync("turbo", ["run", "build"], { env, encoding: "utf8" });
  if (error) fail(`The build could not start: ${error.message}. Delete node_modules and try again.`);
  if (status === 0) return;
  console.error(stdout + stderr);
  fail("The build failed.");
}
