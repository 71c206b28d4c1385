import { z } from "zod";
import { type Announcement, defineCollection } from "./collection.ts";
import type { Reader } from "./reader.ts";
import type { Transaction } from "./transaction.ts";

/** Hears of new entries. Its ids are journals' names. */
export const JOURNAL_QUEUE = "journal";
/** In characters. A journal that holds this much takes no more until its reader has caught up. */
export const JOURNAL_CAPACITY = 32 * 1024 * 1024;

const SIZES = "journal-sizes";

export const journalIndex = (journal: string) => `journal:${journal}`;

const entrySchema = z.object({
  id: z.string(),
  journal: z.string(),
  kind: z.string(),
  json: z.string(),
  order: z.string(),
  atMs: z.number(),
});
export type JournalEntry = z.infer<typeof entrySchema>;

/** Announcements that wait for their reader, who deletes them. */
export const journalEntries = defineCollection<JournalEntry>({
  name: "journal-entry",
  schema: entrySchema,
  idOf: ({ id }) => id,
  indexes: ({ journal, order }) => [{ index: journalIndex(journal), order }],
  counters: ({ journal, json }) => [{ counter: SIZES, field: journal, amount: json.length }],
  wakes: ({ journal }) => [{ queue: JOURNAL_QUEUE, id: journal }],
});

/** A journal is kept only while it has one of these. */
const audiences = defineCollection({
  name: "journal-audience",
  schema: z.object({ journal: z.string(), listeners: z.number() }),
  idOf: ({ journal }) => journal,
});

export async function countListeners(tx: Transaction, journal: string, change: number): Promise<void> {
  if (change === 0) return;
  const audience = await tx.get(audiences, journal);
  const listeners = (audience?.listeners ?? 0) + change;
  if (listeners > 0) tx.put(audiences, { journal, listeners });
  else if (audience) tx.delete(audiences, audience);
}

export const isListenedTo = async (reader: Reader, journal: string) =>
  (await reader.get(audiences, journal)) !== undefined;

export async function isJournalFull(reader: Reader, journal: string): Promise<boolean> {
  return ((await reader.counters(SIZES)).get(journal) ?? 0) >= JOURNAL_CAPACITY;
}

export interface Stamper {
  newId(): string;
  nextOrder(): string;
}

export function addJournalEntry(
  tx: Transaction,
  stamper: Stamper,
  { journal, kind, value }: Announcement,
): JournalEntry {
  const stamp = { id: stamper.newId(), order: stamper.nextOrder(), atMs: tx.nowMs };
  return tx.put(journalEntries, { ...stamp, journal, kind, json: JSON.stringify(value) });
}

/** Puts a transaction's announcements into the journals that someone listens to, in the same commit. */
export class JournalWriter {
  private readonly stamper: Stamper;
  private readonly listenedTo = new Set<string>();

  constructor(stamper: Stamper) {
    this.stamper = stamper;
  }

  /**
   * A first attempt takes it that nobody listens, which costs one guard and no read. If someone does, that guard
   * fails the commit, and the next attempt looks.
   */
  async write(tx: Transaction, isFirstAttempt: boolean): Promise<void> {
    for (const name of new Set(tx.announcements.map(({ journal }) => journal))) {
      if (isFirstAttempt && !this.listenedTo.has(name)) tx.assumeAbsent(audiences, name);
      else await this.writeIfListenedTo(tx, name);
    }
  }

  private async writeIfListenedTo(tx: Transaction, name: string): Promise<void> {
    const [[audience], isFull] = await Promise.all([tx.getMany(audiences, [name]), isJournalFull(tx, name)]);
    if (audience) this.listenedTo.add(name);
    else this.listenedTo.delete(name);
    if (!audience || isFull) return;
    for (const announcement of tx.announcements) {
      if (announcement.journal === name) addJournalEntry(tx, this.stamper, announcement);
    }
  }
}
