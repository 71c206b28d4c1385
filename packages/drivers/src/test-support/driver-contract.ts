import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { ContainerError, type ContainerSpec, type Driver, type OutputFrame } from "../driver.ts";
import type { DriverOptions } from "../driver-options.ts";
import { aSpec, finalOutput, finalState, firstOutput, framesOf, launch, textOf } from "./containers.ts";

/** Two drivers made for one store must see the same containers, as Slipway does before and after a restart. */
export type DriverFactory = (options: Pick<DriverOptions, "storeId" | "maxLogBytes">) => Promise<Driver>;

const MAX_LOG_BYTES = 64 * 2 ** 20;
// A shell runs a trap only between commands, and as process 1 it ignores a signal that has no trap.
const IDLE = "while :; do sleep 0.1; done";

/** What every driver must do. `image` must be present, and needs only busybox. */
export function describeDriverContract(makeDriver: DriverFactory, image = "busybox"): void {
  describe("the driver contract", () => {
    let storeId: string;
    let driver: Driver;
    const readyFrames = (id: string) => firstOutput(driver, id).then(() => framesOf(driver, id));
    const awaitMore = (id: string, seen: OutputFrame[], signal = new AbortController().signal) =>
      driver.awaitOutput(id, { afterNs: seen.at(-1)?.timeNs, signal });
    const reopen = (maxLogBytes = MAX_LOG_BYTES) => makeDriver({ storeId, maxLogBytes });
    const spec = (overrides: Partial<ContainerSpec>) => aSpec({ image, ...overrides });
    const run = (script: string, overrides = {}) => launch(driver, script, { image, ...overrides });

    beforeEach(async () => {
      storeId = randomUUID().slice(0, 8);
      driver = await reopen();
    });

    afterEach(async () => {
      for (const { id } of await driver.list()) await driver.remove(id);
    });

    it("goes from created to exited to gone, with the command's exit code", async () => {
      const id = await driver.create(spec({ command: ["sh", "-c", "exit 7"] }));
      expect(await driver.inspect(id)).toEqual({ status: "created" });
      await driver.start(id);
      const state = await finalState(driver, id);
      expect(state).toMatchObject({ status: "exited", exitCode: 7, outOfMemory: false });
      expect(state).toSatisfy(({ startedAtMs, finishedAtMs }) => startedAtMs > 0 && startedAtMs <= finishedAtMs);
      await driver.remove(id);
      expect(await driver.inspect(id)).toEqual({ status: "gone" });
    });

    it("runs the entry point and then the command, with arguments and environment as given", async () => {
      const id = await run("", {
        entryPoint: ["sh", "-c", 'printf "%s|" "$@" "$TEXT" "$__proto__"', "sh"],
        command: ["a b", "", "$HOME;*"],
        environment: Object.fromEntries([
          ["TEXT", "é=\n'"],
          ["__proto__", "kept"],
        ]),
      });
      expect(await finalOutput(driver, id)).toBe("a b||$HOME;*|é=\n'|kept|");
    });

    it("gives one container for one name, however many ask at once", async () => {
      const same = spec({ command: ["true"] });
      const ids = await Promise.all([1, 2, 3, 4].map(() => driver.create(same)));
      expect(new Set([...ids, await (await reopen()).create(same)]).size).toBe(1);
      expect(await driver.list()).toEqual([{ id: ids[0], taskId: same.taskId, running: false }]);
    });

    it("does not reuse the id of a removed container", async () => {
      const same = spec({ command: ["true"] });
      const id = await driver.create(same);
      await driver.remove(id);
      expect(await driver.create(same)).not.toBe(id);
    });

    it("runs the command once when starts race", async () => {
      const id = await driver.create(spec({ command: ["sh", "-c", `echo ran; ${IDLE}`] }));
      await Promise.all([driver, driver, await reopen()].map((each) => each.start(id)));
      await firstOutput(driver, id);
      await driver.signal(id, "kill");
      expect(await finalOutput(driver, id)).toBe("ran\n");
    });

    it.each([
      ["no-such-command", /executable file not found/],
      ["/no/such/command", /no such file or directory/],
      ["/etc/passwd", /permission denied/],
    ])("fails to start %s, and remembers why", async (file, reason) => {
      const id = await driver.create(spec({ command: [file] }));
      await expect(driver.start(id)).rejects.toThrow(ContainerError);
      expect(await (await reopen()).inspect(id)).toEqual({ status: "failed", reason: expect.stringMatching(reason) });
    });

    it("lets the command handle a stop, and not a kill", async () => {
      const script = `trap 'echo bye; exit 3' TERM; echo ready; ${IDLE}`;
      const [stopped, killed] = await Promise.all([run(script), run(script)]);
      await Promise.all([firstOutput(driver, stopped), firstOutput(driver, killed)]);
      await Promise.all([driver.signal(stopped, "stop"), driver.signal(killed, "kill")]);
      expect(await finalState(driver, stopped)).toMatchObject({ status: "exited", exitCode: 3 });
      expect(await finalOutput(driver, stopped)).toBe("ready\nbye\n");
      expect(await finalState(driver, killed)).toMatchObject({ status: "exited", exitCode: 137, outOfMemory: false });
    });

    it("ignores a signal to a container that is not running", async () => {
      const id = await driver.create(spec({ command: ["true"] }));
      await driver.signal(id, "kill");
      await driver.start(id);
      await finalState(driver, id);
      await Promise.all([driver.signal(id, "stop"), driver.signal(id, "kill")]);
      expect(await driver.inspect(id)).toMatchObject({ status: "exited", exitCode: 0 });
    });

    it("removes a running container, after which every call does nothing", async () => {
      const id = await run(`echo ready; ${IDLE}`);
      const waiting = awaitMore(id, await readyFrames(id));
      await Promise.all([driver.remove(id), driver.remove(id)]);
      await waiting;
      await Promise.all([driver.start(id), driver.signal(id, "stop"), driver.signal(id, "kill"), driver.remove(id)]);
      await awaitMore(id, []);
      expect(await framesOf(driver, id)).toEqual([]);
      expect(await driver.list()).toEqual([]);
    });

    it("keeps stores apart", async () => {
      await run(IDLE);
      const other = await makeDriver({ storeId: `${storeId}x`, maxLogBytes: MAX_LOG_BYTES });
      expect(await other.list()).toEqual([]);
    });

    it("adopts a running container, and reports its end", async () => {
      const id = await run(IDLE, { taskId: "adopted" });
      const restarted = await reopen();
      expect(await restarted.list()).toEqual([{ id, taskId: "adopted", running: true }]);
      const changed: string[] = [];
      const subscription = new AbortController();
      onTestFinished(() => subscription.abort());
      const { ended } = await restarted.watch((taskId) => changed.push(taskId), subscription.signal);
      await restarted.signal(id, "kill");
      await expect.poll(() => changed).toContain("adopted");
      subscription.abort();
      await ended;
    });

    it("runs a health check in the container's environment, and reports each change", async () => {
      const changed: string[] = [];
      const subscription = new AbortController();
      onTestFinished(() => subscription.abort());
      await driver.watch((taskId) => changed.push(taskId), subscription.signal);
      // Once the file has gone, the check hangs.
      const command = ["sh", "-c", '[ -e "$MARK" ] || sleep 60'];
      const healthCheck = { command, intervalMs: 100, timeoutMs: 500, retries: 1, startPeriodMs: 300_000 };
      const id = await run(`trap 'rm mark' TERM; touch mark; ${IDLE}`, { healthCheck, environment: { MARK: "mark" } });
      await expect.poll(() => driver.inspect(id)).toMatchObject({ health: "HEALTHY" });
      await expect.poll(() => changed.length).toBeGreaterThan(0);
      await driver.signal(id, "stop");
      await expect.poll(() => driver.inspect(id)).toMatchObject({ status: "running", health: "UNHEALTHY" });
    });

    it("keeps the channels apart, also when they are opened by name", async () => {
      const id = await run("echo a; echo b >&2; echo c > /dev/stdout; echo d > /dev/stderr");
      expect(await finalOutput(driver, id)).toBe("a\nc\n");
      expect(textOf(await framesOf(driver, id), "stderr")).toBe("b\nd\n");
    });

    it("keeps long lines, multi-byte text and an unfinished last line", async () => {
      const id = await run("yes € | head -n 50000 | tr -d '\\n'; echo; echo; printf end");
      expect(await finalOutput(driver, id)).toBe(`${"€".repeat(50_000)}\n\nend`);
    });

    it("has all the output by the time that it says exited", async () => {
      const id = await run("seq 1 100000");
      expect(await finalOutput(driver, id)).toBe(Array.from({ length: 100_000 }, (_, n) => `${n + 1}\n`).join(""));
    });

    it("gives the same frames on each read, and resumes from a time", async () => {
      const id = await run("for n in 1 2 3 4; do echo $n; sleep 0.05; done");
      await finalState(driver, id);
      const frames = await framesOf(driver, id);
      const times = frames.map((frame) => frame.timeNs);
      expect(times).toEqual(times.toSorted((a, b) => Number(a - b)));
      expect(await framesOf(await reopen(), id)).toEqual(frames);
      for (const sinceNs of times) {
        const isDue = (frame: OutputFrame) => frame.timeNs >= sinceNs;
        expect((await framesOf(driver, id, { sinceNs })).filter(isDue)).toEqual(frames.filter(isDue));
      }
    });

    it("tells of output that came before the wait or during it, and of the container's end", async () => {
      const id = await run(`trap 'echo more' TERM; echo ready; ${IDLE}`);
      const ready = await readyFrames(id);
      await awaitMore(id, []);
      await Promise.all([awaitMore(id, ready), driver.signal(id, "stop")]);
      await expect.poll(async () => textOf(await framesOf(driver, id))).toBe("ready\nmore\n");
      await Promise.all([awaitMore(id, await framesOf(driver, id)), driver.signal(id, "kill")]);
    });

    it("waits while there is no new output, and ends without an error when it is aborted", async () => {
      const id = await run(`echo ready; ${IDLE}`);
      const signal = AbortSignal.timeout(500);
      await awaitMore(id, await readyFrames(id), signal);
      expect(signal.aborted).toBe(true);
    });

    it("resumes from a time however much came after it", async () => {
      const id = await run("echo 0; sleep 0.1; seq 20000");
      await finalState(driver, id);
      const frames = await framesOf(driver, id);
      for (const back of [1, 100, 19_000]) {
        const sinceNs = frames.at(-back)?.timeNs ?? 0n;
        const textSince = (all: OutputFrame[]) => textOf(all.filter(({ timeNs }) => timeNs >= sinceNs));
        expect(textSince(await framesOf(driver, id, { sinceNs }))).toBe(textSince(frames));
      }
    });

    it("gives no gap or repeat within a read that races a rotation", async () => {
      driver = await reopen(40_000);
      const id = await run("for n in $(seq 100 299); do seq $((n * 100)) $((n * 100 + 99)); sleep 0.005; done");
      let sinceNs: bigint | undefined;
      while ((await driver.inspect(id)).status === "running") {
        const frames = await framesOf(driver, id, { sinceNs });
        const lines = textOf(frames).split("\n").slice(1, -1).map(Number);
        expect(lines.filter((line, index) => line !== (lines[0] ?? 0) + index)).toEqual([]);
        sinceNs = frames.at(-10)?.timeNs ?? sinceNs;
      }
    });

    it("keeps only the newest output, without a gap", async () => {
      driver = await reopen(200_000);
      const text = await finalOutput(driver, await run("seq 1 200000"));
      expect(text.length).toBeLessThanOrEqual(200_000);
      const lines = text.trimEnd().split("\n").slice(1).map(Number);
      expect(lines.length).toBeGreaterThan(100);
      expect(lines).toEqual(lines.map((_, index) => 200_001 - lines.length + index));
    });
  });
}
