// Keeps the journal of events while Slipway is away, so that the next one can tell a success from a `docker stop`.
// It ends when a Slipway takes over, the data folder or the engine goes, or no task's container runs any more.
// Usage: node event-recorder.js JOURNAL_FOLDER STORE_ID TOKEN
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { watchContainers } from "./container-events.ts";
import { Engine } from "./engine.ts";
import { EventJournal } from "./event-journal.ts";
import { STORE_LABEL, TASK_LABEL } from "./naming.ts";

const CHECK_EVERY_MS = 1_000;
/** A start may have been under way when Slipway went, and the last exit's event may be yet to come. */
const IDLE_CHECKS = 3;

const [folder = "", storeId = "", token = ""] = process.argv.slice(2);
const engine = new Engine();
const journal = new EventJournal(folder);

/** An engine that shuts down answers no call, but still sends the events that matter most. */
function isIdle(): Promise<boolean> {
  const filters = { label: [`${STORE_LABEL}=${storeId}`, TASK_LABEL] };
  return engine.read("/containers/json", z.array(z.unknown()), { filters }).then(
    (running) => running?.length === 0,
    () => false,
  );
}

async function whileNeeded(): Promise<void> {
  for (let idleChecks = 0; idleChecks < IDLE_CHECKS && (await journal.keeper()) === token; ) {
    await sleep(CHECK_EVERY_MS);
    idleChecks = (await isIdle()) ? idleChecks + 1 : 0;
  }
}

const { ended } = await watchContainers(engine, storeId, (event) => journal.add(event), new AbortController().signal);
await Promise.race([ended, whileNeeded()]);
process.exit();
