import { join } from "node:path";
import { expect, it } from "vitest";
import { startMockEngine } from "../../packages/drivers/src/test-support/mock-engine.ts";
import { ownPath, REAL_REDIS } from "../../packages/managed-redis/src/test-support/harness.ts";
import { launch, ROOT } from "../support/process.ts";

/** Runs the script where there is no Redis, with a stand-in for the package manager. */
async function installsFor(args, env = {}) {
  const path = ownPath();
  path.add("brew", `/bin/ln -s '${REAL_REDIS}' '${join(path.bin, "redis-server")}'`);
  const command = [process.execPath, "--import", "tsx", "scripts/ensure-redis.mjs", ...args];
  expect(await launch(command, { cwd: ROOT, env }).exited).toMatchObject({ code: 0 });
  return path.calls();
}

it("installs Redis for a start only if it has no other way, and always for the tests", async ({ onTestFinished }) => {
  const engine = await startMockEngine();
  onTestFinished(engine.dispose);
  engine.on("GET /containers/json", [200, []]);
  const withEngine = { DOCKER_HOST: engine.host };
  expect(await installsFor(["--to-start", "--port", "0"])).toEqual(["brew install redis"]);
  expect(await installsFor(["--to-start", "--redis-url", "/run/redis.sock"])).toEqual([]);
  expect(await installsFor(["--to-start"], withEngine)).toEqual([]);
  expect(await installsFor([], withEngine)).toEqual(["brew install redis"]);
});
