import { logsErrors, type Scope } from "@slipway/aws-protocol";
import { defineCollection, joinKey, type Reader, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { findLogGroup, type LogGroup } from "./log-group.ts";

export interface StreamRef {
  scope: Scope;
  groupName: string;
  streamName: string;
}

const logStreamSchema = z.object({
  groupUid: z.string(),
  name: z.string(),
  /** The stream's events are filed under this, so a later stream of the same name starts empty. */
  uid: z.string(),
  createdAtMs: z.number(),
  nextSerial: z.number(),
  /** Of the events that have not been cut. */
  bytes: z.number(),
  firstEventMs: z.number().optional(),
  lastEventMs: z.number().optional(),
  lastIngestionMs: z.number().optional(),
  /** When the container that wrote it ended. A later append takes this away. */
  finishedAtMs: z.number().optional(),
  /** The chunk written last, while it is small enough to be rewritten by the next append. */
  openChunkId: z.string().optional(),
  /** Every event up to and including the one at `position` is cut. Readers see a marker in place of that one. */
  cut: z.object({ position: z.string().regex(/^\d+$/), chunkId: z.string(), lines: z.number() }).optional(),
});

export type LogStream = z.infer<typeof logStreamSchema>;

export const logStreamId = (groupUid: string, name: string) => joinKey(groupUid, name);

export const logStreamIndexes = {
  byName: (groupUid: string) => `log-streams:name:${groupUid}`,
  byLastEvent: (groupUid: string) => `log-streams:last-event:${groupUid}`,
  /** Those of every account and region that still hold lines, in the order in which they finished. */
  finished: "log-streams:finished",
};

const TOTAL_COUNTER = "logs";
const groupCounter = (groupUid: string) => `log-group:${groupUid}`;

export const logStreams = defineCollection<LogStream>({
  name: "log-stream",
  schema: logStreamSchema,
  idOf: ({ groupUid, name }) => logStreamId(groupUid, name),
  indexes: ({ groupUid, name, lastEventMs, createdAtMs, finishedAtMs, bytes }) => [
    { index: logStreamIndexes.byName(groupUid), order: name },
    { index: logStreamIndexes.byLastEvent(groupUid), order: sortableNumber(lastEventMs ?? createdAtMs) },
    ...(finishedAtMs !== undefined && bytes > 0
      ? [{ index: logStreamIndexes.finished, order: sortableNumber(finishedAtMs) }]
      : []),
  ],
  counters: ({ groupUid, bytes, finishedAtMs }) => [
    { counter: groupCounter(groupUid), field: "bytes", amount: bytes },
    { counter: TOTAL_COUNTER, field: "bytes", amount: bytes },
    { counter: TOTAL_COUNTER, field: "finishedBytes", amount: finishedAtMs === undefined ? 0 : bytes },
  ],
});

export async function storedBytesOf(reader: Reader, group: LogGroup): Promise<number> {
  return (await reader.counters(groupCounter(group.uid))).get("bytes") ?? 0;
}

/** In every account and region. */
export async function storedBytes(reader: Reader): Promise<{ all: number; finished: number }> {
  const counts = await reader.counters(TOTAL_COUNTER);
  return { all: counts.get("bytes") ?? 0, finished: counts.get("finishedBytes") ?? 0 };
}

/** In a transaction this guards the group too, so nothing is written into one that has been deleted. */
export async function findLogStream(reader: Reader, ref: StreamRef): Promise<LogStream | undefined> {
  const group = await findLogGroup(reader, ref.scope, ref.groupName);
  return group && reader.get(logStreams, logStreamId(group.uid, ref.streamName));
}

/** Those of the named streams that exist. */
export function findLogStreams(reader: Reader, group: LogGroup, names: string[]): Promise<LogStream[]> {
  const ids = [...new Set(names)].map((name) => logStreamId(group.uid, name));
  return reader.getMany(logStreams, ids);
}

export async function requireLogStream(reader: Reader, group: LogGroup, name: string): Promise<LogStream> {
  const stream = await reader.get(logStreams, logStreamId(group.uid, name));
  if (!stream) throw logsErrors.streamNotFound();
  return stream;
}

/** AWS still hands these out, though it no longer checks them. */
export function sequenceTokenOf({ uid, nextSerial }: LogStream): string {
  return uid + sortableNumber(nextSerial);
}
