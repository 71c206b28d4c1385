// Runs every check, whether or not an earlier one fails, and ends with a count. Arguments go to vitest.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const root = join(import.meta.dirname, "..");
const PATH = join(root, "node_modules/.bin") + delimiter + process.env.PATH;
const filters = process.argv.slice(2);
const failedSteps = [];

function step(name, [program, ...args], env = {}) {
  console.log(`\n== ${name}`);
  const options = { cwd: root, env: { ...process.env, PATH, ...env }, stdio: "inherit" };
  const { status, error } = spawnSync(program, args, options);
  if (error) console.error(`error: ${error.message}`);
  if (status !== 0) failedSteps.push(name);
  return status === 0;
}

function runTests(name, launcher = []) {
  const folder = mkdtempSync(join(tmpdir(), "slipway-tally-"));
  const TALLY_FILE = join(folder, "tally.json");
  const reporters = ["--reporter=default", "--reporter=./scripts/tally-reporter.mjs"];
  const ok = step(name, [...launcher, "vitest", "run", ...reporters, ...filters], { TALLY_FILE });
  const tally = existsSync(TALLY_FILE) ? JSON.parse(readFileSync(TALLY_FILE, "utf8")) : undefined;
  rmSync(folder, { recursive: true });
  // Vitest can fail with no test to blame: it may crash, or find none.
  return { passed: tally?.passed ?? 0, failed: Math.max(tally?.failed ?? 0, ok ? 0 : 1) };
}

function countFiles(env) {
  const options = { cwd: root, env: { ...process.env, PATH, ...env }, encoding: "utf8" };
  return JSON.parse(spawnSync("vitest", ["list", "--filesOnly", ...filters, "--json"], options).stdout).length;
}

/** Under CI they fail without an engine. Elsewhere they are left out, and that is said. */
function runContainerTests(files) {
  const withEngine = [process.execPath, "--import", "tsx", "e2e/engine/main.ts"];
  if (
    process.env.CI ||
    spawnSync(withEngine[0], [...withEngine.slice(1), "true"], { cwd: root, stdio: "inherit" }).status === 0
  ) {
    return runTests("container tests", withEngine);
  }
  console.log(`\n!! SKIPPED: ${files} files of container tests did not run, for lack of a Docker engine.`);
  return { passed: 0, failed: 0 };
}

// Programs come first, or the tests would race each other to install them.
step("redis", [process.execPath, "--import", "tsx", "scripts/ensure-redis.mjs"]);
step("chromium", [process.execPath, "--import", "tsx", "scripts/ensure-chromium.mjs"]);
// It takes 1.3 GB, which is too much to put on a developer's machine unasked.
if (process.env.CI && filters.length === 0)
  step("terraform", [process.execPath, "--import", "tsx", "scripts/ensure-terraform.mjs"]);
step("lint", ["biome", "check", "--error-on-warnings", "."]);
step("types", ["tsc"]);
step("the console's types", ["tsc", "--project", "apps/console"]);
const tallies = [{ passed: 0, failed: failedSteps.length }];
const containerFiles = countFiles({ TEST_ENGINE: "any" });
if (containerFiles === 0 || countFiles({}) > 0) tallies.push(runTests("tests"));
if (containerFiles > 0) tallies.push(runContainerTests(containerFiles));
const [passed, failed] = ["passed", "failed"].map((key) => tallies.reduce((sum, tally) => sum + tally[key], 0));

if (failedSteps.length > 0) console.log(`\nFailures in: ${failedSteps.join(", ")}`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
