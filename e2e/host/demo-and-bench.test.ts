import { readdirSync, rmSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { startMockEngine } from "../../packages/drivers/src/test-support/mock-engine.ts";
import { launch, ROOT } from "../support/process.ts";
import { temporaryFolder } from "../support/slipway.ts";

/** Runs on the bundle as it is built. `npm run` would bring that up to date, under the other tests' feet. */
function start(program, env = {}, args = []) {
  const folder = temporaryFolder();
  const command = [process.execPath, "--import", "tsx", `e2e/${program}/main.ts`, ...args];
  const started = launch(command, { cwd: ROOT, detached: true, env: { TMPDIR: folder, ...env } });
  onTestFinished(async () => {
    await started.signal("SIGTERM");
    rmSync(folder, { recursive: true });
  });
  // The managed Redis may keep a folder of links, which is named for the user.
  return { ...started, dataFolders: () => readdirSync(folder).filter((name) => /^slipway-(?!\d+$)/.test(name)) };
}

describe("the demo", () => {
  it("runs both jobs on the process driver when no engine answers, whatever the user's settings", async () => {
    const demo = start("demo", { SLIPWAY_REDIS_URL: "/nonexistent/redis.sock", SLIPWAY_PORT: "none" });
    const { code, stdout, stderr } = await demo.exited;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toContain("Runtime: the process driver. Jobs run directly on this machine, with no isolation.");
    expect(stdout).toMatch(/ SUCCEEDED\n {2}log +Hello from job [\w-]{36}\n {2}exit code +0\n/);
    expect(stdout).toMatch(/ FAILED\n {2}log +Something went wrong\n {2}exit code +7\n/);
    expect(demo.dataFolders()).toEqual([]);
  });

  it("stops Slipway and deletes its folder on Ctrl-C", async () => {
    const demo = start("demo");
    const [, url] = await demo.prints(/Slipway is at (\S+),[\s\S]*The passing job.*\n.+\n/);
    expect(demo.dataFolders()).toHaveLength(1);
    process.kill(-demo.pid, "SIGINT");
    expect(await demo.exited).toMatchObject({ code: 130, stderr: "Interrupted.\n" });
    expect(demo.dataFolders()).toEqual([]);
    await expect(fetch(url)).rejects.toThrow();
  });

  it("uses an engine that answers, and says plainly when that cannot pull the image", async () => {
    const engine = await startMockEngine();
    onTestFinished(engine.dispose);
    engine.on("GET /events", (response) => response.writeHead(200).flushHeaders());
    engine.on("GET /containers/json", [200, []]);
    engine.on("GET /volumes", [200, { Volumes: [] }]);
    engine.on("GET /networks", [200, []]);
    engine.on("POST /images/create", [404, { message: "pull access denied" }]);
    const demo = start("demo", { DOCKER_HOST: engine.host, SLIPWAY_DEMO_IMAGE: "absent:1" });
    const { code, stdout, stderr } = await demo.exited;
    expect(code).toBe(1);
    expect(stdout).toContain("Runtime: Docker 20.10.24 (API 1.41). Jobs run in containers.");
    expect(stderr).toMatch(/^error: Docker could not pull the image absent:1\..*\n.*pull access denied\n$/);
    expect(demo.dataFolders()).toEqual([]);
  });
});

describe("the benchmark", () => {
  it("measures the process driver when no engine answers, and says what it left out", async () => {
    const bench = start("bench", { SLIPWAY_BENCH_ROUNDS: "2" }, ["jobTurnaround", "idle"]);
    const { code, stdout, stderr } = await bench.exited;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toMatch(/^Machine: .* cores/);
    expect(stdout).toMatch(/^SubmitJob to SUCCEEDED \(process\) +[\d.]+ ms +[\d.]+ to [\d.]+ +2$/m);
    expect(stdout).toMatch(/^Idle memory.* [\d.]+ MB .* at most 130: /m);
    expect(stdout).toMatch(/^ +against docker run +did not run: no Docker engine answers$/m);
    expect(bench.dataFolders()).toEqual([]);
  });
});
