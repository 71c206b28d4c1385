import { appendFileSync, rmSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { parseMessages } from "./connection.ts";
import { type ContainerEvent, ENDING_ACTIONS, EndingEvent } from "./container-events.ts";
import { CONTAINER_ID } from "./naming.ts";

const KEEPER_FILE = "keeper";

/**
 * The signals and the exit of each container that still exists, in a file for each, since the engine soon forgets them.
 * No failure of the disk is an error here: an exit that is not on record is doubted, which is safe.
 */
export class EventJournal {
  readonly folder: string;
  readonly #heard = new Map<string, EndingEvent[]>();

  constructor(folder: string) {
    this.folder = folder;
  }

  add({ containerId, action, signal, timeMs }: ContainerEvent): void {
    if (action === "destroy") this.forget(containerId);
    if (!ENDING_ACTIONS.includes(action) || !CONTAINER_ID.test(containerId)) return;
    const events = [...(this.#heard.get(containerId) ?? []), { action, signal, timeMs }];
    this.#heard.set(containerId, events);
    // Each line repeats the earlier ones, so that no failed write leaves an exit without the signal before it.
    tryTo(() => appendFileSync(join(this.folder, containerId), `\n${JSON.stringify(events)}`));
  }

  async read(containerId: string): Promise<EndingEvent[]> {
    const text = await readFile(join(this.folder, containerId), "utf8").catch(() => "");
    return [...parseMessages(text.split("\n"), z.array(EndingEvent)).flat(), ...(this.#heard.get(containerId) ?? [])];
  }

  async containerIds(): Promise<string[]> {
    return (await readdir(this.folder).catch(() => [])).filter((name) => CONTAINER_ID.test(name));
  }

  forget(containerId: string): void {
    this.#heard.delete(containerId);
    if (CONTAINER_ID.test(containerId)) tryTo(() => rmSync(join(this.folder, containerId), { force: true }));
  }

  async makeFolder(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 }).catch(() => undefined);
    // The data folder may have no such file: it may be the user's own, or hold no Redis.
    await writeFile(join(this.folder, ".gitignore"), "*\n").catch(() => undefined);
  }

  /** Tells whoever has kept the journal so far that another does now. */
  async setKeeper(token: string): Promise<void> {
    await writeFile(join(this.folder, KEEPER_FILE), token).catch(() => undefined);
  }

  keeper(): Promise<string | undefined> {
    return readFile(join(this.folder, KEEPER_FILE), "utf8").catch(() => undefined);
  }
}

function tryTo(write: () => void): void {
  try {
    write();
  } catch {
    // What this process heard is still in its memory.
  }
}
