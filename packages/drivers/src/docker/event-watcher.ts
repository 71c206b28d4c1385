import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { ChangeListener } from "../driver.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { type ContainerEvent, watchContainers } from "./container-events.ts";
import type { Engine } from "./engine.ts";
import type { EventJournal } from "./event-journal.ts";
import type { StoreContainers } from "./store-containers.ts";

const EXTENSION = extname(import.meta.url);
const RECORDER_COMMAND = [
  process.execPath,
  // From source, it needs the loader that this process has.
  ...(EXTENSION === ".ts" ? process.execArgv : []),
  fileURLToPath(new URL(`./event-recorder${EXTENSION}`, import.meta.url)),
];

/** Follows the engine's events into the journal, and has event-recorder.ts carry on if this process goes away. */
export class EventWatcher {
  readonly #engine: Engine;
  readonly #journal: EventJournal;
  readonly #containers: StoreContainers;
  readonly #options: Pick<RuntimeOptions, "storeId" | "keepRunning">;
  #recorder: ChildProcess | undefined;

  constructor(
    engine: Engine,
    journal: EventJournal,
    containers: StoreContainers,
    options: Pick<RuntimeOptions, "storeId" | "keepRunning">,
  ) {
    this.#engine = engine;
    this.#journal = journal;
    this.#containers = containers;
    this.#options = options;
  }

  async watch(onChange: ChangeListener, signal: AbortSignal): Promise<{ ended: Promise<void> }> {
    const { product } = await this.#engine.facts();
    await this.#journal.makeFolder();
    await this.#forgetRemovedContainers();
    const onEvent = (event: ContainerEvent) => {
      this.#journal.add(event);
      onChange(event.taskId);
    };
    const subscription = await watchContainers(this.#engine, this.#options.storeId, onEvent, signal);
    // Podman keeps on disk all that is needed.
    if (product === "Docker") await this.#prepareRecorder(signal);
    return subscription;
  }

  async #forgetRemovedContainers(): Promise<void> {
    const onRecord = await this.#journal.containerIds();
    if (onRecord.length === 0) return;
    const existing = new Set((await this.#containers.list([])).map(({ id }) => id));
    for (const id of onRecord) if (!existing.has(id)) this.#journal.forget(id);
  }

  /** Until it is needed, it is only a shell that waits for the end of a pipe, which even `kill -9` brings about. */
  async #prepareRecorder(signal: AbortSignal): Promise<void> {
    const { storeId, keepRunning } = this.#options;
    const token = randomUUID();
    await this.#journal.setKeeper(token);
    if (signal.aborted) return;
    const command = [...RECORDER_COMMAND, this.#journal.folder, storeId, token];
    const recorder = spawn("/bin/sh", ["-c", 'read -r _; exec "$@"', "sh", ...command], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    // Without it, there is still the engine's own memory.
    recorder.on("error", () => undefined).unref();
    this.#recorder?.kill();
    this.#recorder = recorder;
    signal.addEventListener("abort", () => (keepRunning ? recorder.stdin?.destroy() : recorder.kill()), { once: true });
  }
}
