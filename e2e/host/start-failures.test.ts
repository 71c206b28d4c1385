import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { redisPidOf } from "@slipway/managed-redis/testing";
import { describe, expect, it } from "vitest";
import { launch, SLIPWAY } from "../support/process.ts";
import { TestSlipway } from "../support/slipway.ts";
import { holdPort } from "./http.ts";

/** Starts a Slipway that must fail with one line, print nothing else and leave no Redis. Gives the line. */
async function failureOf(flags, env = {}, code = 1) {
  await using unstarted = new TestSlipway();
  const settings = { SLIPWAY_PORT: "0", SLIPWAY_DATA_DIR: unstarted.dataDir, ...env };
  const ended = await launch([...SLIPWAY, "start", ...flags], { env: settings }).exited;
  expect(ended).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(/^error: .+\n$/) });
  expect(redisPidOf(unstarted.dataDir)).toBeUndefined();
  return ended.stderr.slice("error: ".length, -1);
}

describe("a start that cannot succeed", () => {
  it("names a busy port, before it makes a Redis", async () => {
    await using busy = await holdPort();
    await using unstarted = new TestSlipway();
    expect(await failureOf(["--port", String(busy.port), "--data-dir", unstarted.dataDir])).toBe(
      `Port ${busy.port} on 127.0.0.1 is in use. Stop what is using it, or choose another with --port.`,
    );
    expect(existsSync(join(unstarted.dataDir, "redis"))).toBe(false);
  });

  it("names a Redis that is not there", async () => {
    await using unstarted = new TestSlipway();
    const socket = join(unstarted.folder, "redis.sock");
    expect(await failureOf(["--redis-url", socket])).toBe(`Cannot use Redis at ${socket}: connect ENOENT ${socket}`);
  });

  it("gives up on a Redis that accepts and says nothing", async () => {
    await using silent = await holdPort();
    const url = `redis://127.0.0.1:${silent.port}`;
    expect(await failureOf(["--redis-url", url])).toContain(`Cannot use Redis at ${url}: `);
  });

  it.each([
    ["before the host", (address) => `redis://user:hunter2@${address}`],
    ["in the query", (address) => `redis://${address}?password=hunter2`],
  ])("keeps a refused password to itself when it is %s", async (_, urlFor) => {
    await using refusing = await holdPort((socket) => socket.on("data", () => socket.write("-WRONGPASS invalid\r\n")));
    const address = `127.0.0.1:${refusing.port}`;
    expect(await failureOf(["--redis-url", urlFor(address)])).toBe(
      `Cannot use Redis at redis://${address}: WRONGPASS invalid`,
    );
  });

  it("refuses a Redis URL with a broken escape", async () => {
    await using server = await holdPort();
    expect(await failureOf(["--redis-url", `redis://:100%@127.0.0.1:${server.port}`], {}, 2)).toMatch(/^--redis-url /);
  });

  it("says so when something other than Redis answers", async () => {
    await using web = await holdPort((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"));
    expect(await failureOf(["--redis-url", `redis://127.0.0.1:${web.port}`])).toContain("Cannot use Redis at");
  });

  it("refuses a folder that another Slipway has, and leaves that one serving", async () => {
    await using first = await new TestSlipway().start();
    expect(await failureOf(["--data-dir", first.dataDir])).toBe(
      `The data folder ${first.dataDir} is in use by another Slipway. Stop it, or use another folder.`,
    );
    expect(await first.health()).toMatchObject({ code: 200 });
  });

  it("names a data folder that cannot be made", async () => {
    await using unstarted = new TestSlipway();
    writeFileSync(unstarted.dataDir, "");
    expect(await failureOf(["--data-dir", unstarted.dataDir])).toContain(`${unstarted.dataDir} cannot be used`);
  });

  it("names every bad setting, as the flag or the variable that gave it", async () => {
    expect(await failureOf(["--port", "http"], { SLIPWAY_RUNTIME: "podman" }, 2)).toBe(
      "--port must be a whole number from 0 to 65535; SLIPWAY_RUNTIME must be one of: docker, kubernetes, process.",
    );
  });

  it("names a flag that it does not know", async () => {
    expect(await failureOf(["--verbose"], {}, 2)).toBe("unknown option '--verbose'");
  });

  it("names a malformed DOCKER_HOST", async () => {
    expect(await failureOf([], { DOCKER_HOST: "tcp://127.0.0.1:port" })).toMatch(
      /^Cannot use the docker runtime: DOCKER_HOST /,
    );
  });
});
