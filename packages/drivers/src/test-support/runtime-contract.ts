import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import type { OutputFrame } from "../driver.ts";
import type { Runtime } from "../runtime.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { IDLE, textOf } from "./containers.ts";
import { type TestContainer, TestTask } from "./test-task.ts";

/** Two runtimes made for one store must see the same tasks, as Slipway does before and after a restart. */
export type RuntimeFactory = (options: Pick<RuntimeOptions, "storeId" | "maxLogBytes">) => Runtime;

const MAX_LOG_BYTES = 64 * 2 ** 20;
const READY = `echo ready; ${IDLE}`;

export interface Leeway {
  /** Stdout and stderr come as one channel. */
  mergesChannels?: boolean;
  /** The host decides how much of a burst of output it keeps, and not `maxLogBytes`. */
  hostLimitsOutput?: boolean;
  /** For a runtime that has one for a whole task, and cannot shorten it once the stop has begun. */
  stopTimeoutMs?: number;
}

/** What every runtime must do, whether it makes a task whole or in parts. It needs the image busybox. */
export function describeRuntimeContract(makeRuntime: RuntimeFactory, leeway: Leeway = {}): void {
  const { mergesChannels, hostLimitsOutput, stopTimeoutMs = 300_000 } = leeway;
  describe("the runtime contract", () => {
    let storeId: string;
    let runtime: Runtime;
    const reopen = (maxLogBytes = MAX_LOG_BYTES) => makeRuntime({ storeId, maxLogBytes });
    const aTask = (...containers: TestContainer[]) =>
      new TestTask(
        runtime,
        "busybox",
        containers.map((container) => ({ stopTimeoutMs, ...container })),
      );
    const start = (script: string, spec = {}) => aTask({ script, spec }).start();
    const finish = (script: string, spec = {}) => aTask({ script, spec }).finish();

    async function watch(watched: Runtime) {
      const changed: string[] = [];
      const subscription = new AbortController();
      onTestFinished(() => subscription.abort());
      const listener = { changed: (taskId: string) => changed.push(taskId), unblocked() {} };
      return { changed, subscription, ...(await watched.watch(listener, subscription.signal)) };
    }

    beforeEach(() => {
      storeId = randomUUID().slice(0, 8);
      runtime = reopen();
    });

    afterEach(async () => runtime.clear(await runtime.list()));

    it("keeps a task's exit code until it is released, and then has nothing of it", async () => {
      const task = await finish("exit 7");
      expect(task.states.main).toMatchObject({ status: "exited", exitCode: 7, outOfMemory: false });
      expect(task.states.main).toSatisfy(
        ({ startedAtMs, finishedAtMs }) => 0 < startedAtMs && startedAtMs <= finishedAtMs,
      );
      expect(task.stored.handle).toMatchObject({ kind: expect.any(String), version: expect.any(Number) });
      expect(await runtime.list()).toMatchObject([{ id: task.stored.id, containers: [{ running: false }] }]);
      await Promise.all([runtime.release(task.stored), reopen().release(task.stored)]);
      expect(await runtime.list()).toEqual([]);
      expect(await task.frames()).toEqual([]);
    });

    it("runs the entry point and then the command, with arguments and environment as given", async () => {
      const task = await finish("", {
        entryPoint: ["sh", "-c", 'printf "%s|" "$@" "$TEXT" "$__proto__"', "sh"],
        command: ["a b", "", "$HOME;*"],
        environment: Object.fromEntries([
          ["TEXT", "é=\n'"],
          ["__proto__", "kept"],
        ]),
      });
      expect(await task.text()).toBe("a b||$HOME;*|é=\n'|kept|");
    });

    it("runs a task once though a crash loses what was made", async () => {
      const task = aTask({ script: "echo ran" });
      const lost = await task.ensure();
      task.runtime = reopen();
      expect(await task.ensure()).toEqual(lost);
      await task.finish();
      task.runtime = reopen();
      expect(await task.ensure()).toMatchObject({ kind: "waiting" });
      expect(await task.text()).toBe("ran\n");
      expect(await runtime.list()).toHaveLength(1);
    });

    it("says why a command cannot start", async () => {
      const task = await finish("", { command: ["no-such-command"] });
      expect(task.failures.main).toEqual({ stage: "start", message: expect.stringMatching(/file not found/) });
    });

    it("starts a container only once its dependency is met, and fails one whose never can be", async () => {
      const after = (container: string) => [{ container, condition: "SUCCESS" as const }];
      const task = await aTask(
        { name: "second", script: "exit 1", essential: false, dependsOn: after("first") },
        { name: "first", script: "sleep 0.2", essential: false },
        { name: "never", script: "echo ran", dependsOn: after("second") },
      ).finish();
      expect(task.states).toSatisfy(({ first, second }) => first.finishedAtMs <= second.startedAtMs);
      expect(task.failures).toEqual({ never: { stage: "dependency", message: expect.stringContaining("second") } });
      expect(await task.text("never")).toBe("");
    });

    it("lets a command handle a stop, kills one that runs on, and keeps their output", async () => {
      const task = await aTask(
        { name: "polite", script: `trap 'echo bye; exit 3' TERM; ${READY}` },
        { name: "deaf", script: `trap '' TERM; ${READY}`, stopTimeoutMs: 100 },
      ).start();
      await Promise.all([task.firstLine("polite"), task.firstLine("deaf")]);
      await task.stop();
      expect(task.states).toMatchObject({ polite: { exitCode: 3 }, deaf: { exitCode: 137, outOfMemory: false } });
      expect(await task.text("polite")).toBe("ready\nbye\n");
    });

    it("never starts a container that was waiting when its task was stopped", async () => {
      const dependsOn = [{ container: "main", condition: "COMPLETE" as const }];
      const task = aTask({ script: READY, essential: false }, { name: "later", script: "echo ran", dependsOn });
      const look = async () => {
        task.commit(await task.ensure());
        return task.observe();
      };
      await expect.poll(look).toEqual(["RUNNING", "PENDING"]);
      await task.stop(0);
      expect(await task.text("later")).toBe("");
    });

    it("keeps stores apart, and removes an orphan of its own", async () => {
      await start(IDLE);
      expect(await makeRuntime({ storeId: `${storeId}x`, maxLogBytes: MAX_LOG_BYTES }).list()).toEqual([]);
      const listed = await runtime.list();
      expect(listed).toHaveLength(1);
      for (const orphan of listed) await runtime.removeOrphan(orphan);
      expect(await runtime.list()).toEqual([]);
    });

    it("adopts a running task by its handle, and reports its end", async () => {
      const task = await start(IDLE);
      const { id, containers } = task.stored;
      task.runtime = reopen();
      expect(await task.runtime.list()).toEqual([{ id, containers: [{ id: containers[0]?.id, running: true }] }]);
      const { changed, subscription, ended } = await watch(task.runtime);
      await task.stop(0);
      await expect.poll(() => changed).toContain(id);
      subscription.abort();
      await ended;
    });

    it("takes another runtime's task for lost, and leaves a newer Slipway's alone", async () => {
      const { stored } = await start(IDLE);
      const observeWith = (change: object) => runtime.observe({ ...stored, handle: { ...stored.handle, ...change } });
      expect(await observeWith({ kind: "other" })).toMatchObject({ status: "lost" });
      expect(await observeWith({ version: 999 })).toMatchObject({ status: "unreachable", reason: expect.any(String) });
    });

    it("runs a health check in the container's environment, and reports each change", async () => {
      const { changed } = await watch(runtime);
      // Once the file has gone, the check hangs.
      const command = ["sh", "-c", '[ -e "$MARK" ] || sleep 60'];
      const healthCheck = { command, intervalMs: 100, timeoutMs: 500, retries: 1, startPeriodMs: 300_000 };
      const task = await start(`touch mark; ${IDLE}`, {
        healthCheck,
        environment: { MARK: "mark" },
      });
      const state = () => task.observe().then(() => task.states.main);
      await expect.poll(state).toMatchObject({ health: "HEALTHY" });
      await expect.poll(() => changed.length).toBeGreaterThan(0);
      const removal = await runtime.access.exec(task.stored.containers[0]?.id ?? "", { command: ["rm", "mark"] });
      for await (const { data } of removal.output) expect(String(data)).toBe("");
      expect(await removal.exitCode()).toBe(0);
      await expect.poll(state).toMatchObject({ status: "running", health: "UNHEALTHY" });
    });

    it("keeps both channels, apart if it can, also when they are opened by name", async () => {
      const task = await finish("echo a; echo b >&2; echo c > /dev/stdout; echo d > /dev/stderr");
      const channels = [await task.text(), textOf(await task.frames(), "stderr")];
      if (mergesChannels) expect(channels[0]?.split(/^/m).sort()).toEqual(["a\n", "b\n", "c\n", "d\n"]);
      else expect(channels).toEqual(["a\nc\n", "b\nd\n"]);
    });

    it("keeps long lines, multi-byte text and an unfinished last line", async () => {
      const task = await finish("yes € | head -n 50000 | tr -d '\\n'; echo; echo; printf end");
      expect(await task.text()).toBe(`${"€".repeat(50_000)}\n\nend`);
    });

    it("gives the same frames on each read, and resumes from a time", async () => {
      const task = await finish("for n in 1 2 3 4; do echo $n; sleep 0.05; done");
      const frames = await task.frames();
      const times = frames.map((frame) => frame.timeNs);
      expect(times).toEqual(times.toSorted((a, b) => Number(a - b)));
      task.runtime = reopen();
      expect(await task.frames()).toEqual(frames);
      for (const sinceNs of times) {
        const isDue = (frame: OutputFrame) => frame.timeNs >= sinceNs;
        expect((await task.frames("main", { sinceNs })).filter(isDue)).toEqual(frames.filter(isDue));
      }
    });

    it("tells of output that came before the wait or during it, and of the container's end", async () => {
      const task = await start(`trap 'echo more' TERM; ${READY}`);
      const ready = await task.firstLine();
      await task.awaitMore([]);
      await Promise.all([task.awaitMore(ready), task.signal()]);
      await expect.poll(() => task.text()).toBe("ready\nmore\n");
      await Promise.all([task.awaitMore(await task.frames()), task.stop(0)]);
    });

    it("waits while there is no new output, and ends without an error when it is aborted", async () => {
      const task = await start(READY);
      const signal = AbortSignal.timeout(500);
      await task.awaitMore(await task.firstLine(), signal);
      expect(signal.aborted).toBe(true);
    });

    it("resumes from a time however much came after it", async () => {
      const task = await finish("echo 0; sleep 0.1; seq 20000");
      const frames = await task.frames();
      for (const back of [1, 100, 19_000]) {
        const sinceNs = frames.at(-back)?.timeNs ?? 0n;
        const textSince = (all: OutputFrame[]) => textOf(all.filter(({ timeNs }) => timeNs >= sinceNs));
        expect(textSince(await task.frames("main", { sinceNs }))).toBe(textSince(frames));
      }
    });

    it("gives no gap or repeat within a read that races a rotation", async () => {
      runtime = reopen(40_000);
      const task = await start("for n in $(seq 100 299); do seq $((n * 100)) $((n * 100 + 99)); sleep 0.005; done");
      let sinceNs: bigint | undefined;
      while ((await task.observe()).includes("RUNNING")) {
        const frames = await task.frames("main", { sinceNs });
        const lines = textOf(frames).split("\n").slice(1, -1).map(Number);
        expect(lines.filter((line, index) => line !== (lines[0] ?? 0) + index)).toEqual([]);
        sinceNs = frames.at(-10)?.timeNs ?? sinceNs;
      }
    });

    if (hostLimitsOutput) return;

    it("has all the output by the time that it says exited", async () => {
      const task = await finish("seq 1 100000");
      expect(await task.text()).toBe(Array.from({ length: 100_000 }, (_, n) => `${n + 1}\n`).join(""));
    });

    it("keeps only the newest output, without a gap", async () => {
      runtime = reopen(200_000);
      const text = await (await finish("seq 1 200000")).text();
      expect(text.length).toBeLessThanOrEqual(200_000);
      const lines = text.trimEnd().split("\n").slice(1).map(Number);
      expect(lines.length).toBeGreaterThan(100);
      expect(lines).toEqual(lines.map((_, index) => 200_001 - lines.length + index));
    });
  });
}
