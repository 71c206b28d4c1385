import { parseScopeKey } from "@slipway/aws-protocol";
import type { AppContext, DescribedEvent } from "@slipway/service";
import type { JournalEntry } from "@slipway/store";
import { z } from "zod";
import { Field } from "./field.ts";
import { DEFAULT_BUS } from "./rule.ts";

/** The kind of journal entry that is an event already. Any other holds a record, which its service's module describes. */
export const READY_EVENT = "event";

export interface ReadyEvent extends DescribedEvent {
  bus?: string;
  timeMs?: number;
  /** The rule whose tick it is. */
  ruleArn?: string;
}

const readyEventSchema: z.ZodType<ReadyEvent> = z.object({
  source: z.string(),
  detailType: z.string(),
  resources: z.array(z.string()),
  detail: z.unknown(),
  subject: z.string().optional(),
  bus: z.string().optional(),
  timeMs: z.number().optional(),
  ruleArn: z.string().optional(),
});

export interface BusEvent {
  entry: Pick<JournalEntry, "id" | "journal" | "order" | "atMs">;
  bus: string;
  ruleArn?: string;
  subject: string;
  /** As rules and targets see it. */
  envelope: object;
  /** The envelope, as patterns read it. */
  fields: Field;
}

/** An entry that cannot be described is left out. */
export async function eventsOf(
  entries: JournalEntry[],
  { store, modules }: Pick<AppContext, "store" | "modules">,
): Promise<BusEvent[]> {
  async function describe({ kind, json, atMs }: JournalEntry): Promise<ReadyEvent | undefined> {
    if (kind === READY_EVENT) return readyEventSchema.safeParse(JSON.parse(json)).data;
    const load = modules.find(({ events }) => events?.[kind])?.events?.[kind];
    return (await load?.())?.describeEvent(JSON.parse(json), store, atMs);
  }
  const events = await Promise.all(entries.map(describe));
  return entries.flatMap((entry, i) => (events[i] ? [onBus(entry, events[i])] : []));
}

export function onBus(entry: BusEvent["entry"], event: ReadyEvent): BusEvent {
  const { bus = DEFAULT_BUS, subject = entry.id, timeMs = entry.atMs, detailType, source, resources, detail } = event;
  const { account, region } = parseScopeKey(entry.journal);
  const time = new Date(timeMs).toISOString().replace(/\.\d+Z$/, "Z");
  const envelope = {
    version: "0",
    id: entry.id,
    "detail-type": detailType,
    source,
    account,
    time,
    region,
    resources,
    detail,
  };
  return { entry, bus, ruleArn: event.ruleArn, subject, envelope, fields: new Field(envelope) };
}
