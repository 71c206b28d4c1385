import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { ContainerError, type ContainerSpec, type Driver, type OutputFrame } from "../driver.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { aSpec, finalOutput, finalState, firstOutput, framesOf, IDLE, launch } from "./containers.ts";

/** Two drivers made for one store must see the same containers, as Slipway does before and after a restart. */
export type DriverFactory = (options: Pick<RuntimeOptions, "storeId" | "maxLogBytes">) => Promise<Driver>;

/** What `ContainerRuntime` needs of a driver, beyond what the runtime contract shows. `image` must be present, and needs only busybox. */
export function describeDriverContract(makeDriver: DriverFactory, image = "busybox"): void {
  describe("the driver contract", () => {
    let storeId: string;
    let driver: Driver;
    const readyFrames = (id: string) => firstOutput(driver, id).then(() => framesOf(driver, id));
    const awaitMore = (id: string, seen: OutputFrame[]) =>
      driver.awaitOutput(id, { afterNs: seen.at(-1)?.timeNs, signal: new AbortController().signal });
    const reopen = () => makeDriver({ storeId, maxLogBytes: 2 ** 20 });
    const spec = (overrides: Partial<ContainerSpec>) => aSpec({ image, ...overrides });
    const run = (script: string) => launch(driver, script, { image });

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
  });
}
