import type { Transaction } from "@slipway/store";
import {
  type Chunk,
  chunkIndexes,
  chunks,
  eventBytes,
  eventsOf,
  type NewEvent,
  packEvents,
  summaryOf,
} from "./chunk.ts";
import { searchChunks } from "./chunk-search.ts";
import { findLogStream, type LogStream, logStreams, type StreamRef, storedBytes } from "./log-stream.ts";
import { comparePositions, formatPosition, positionAt, timestampAt } from "./position.ts";
import { PURGE_QUEUE } from "./remnant.ts";

/** An append rewrites the stream's last chunk only while that is smaller than this. */
const OPEN_CHUNK_BYTES = 4 * 1024;
/** A stream far above a cap that was lowered shrinks by this much an append, so that no commit is huge. */
export const MOST_SHRINK_BYTES = 4 * 1024 * 1024;
/** What a stream may hold even when storage is full, so that a job's last words are never lost. */
const LEAST_STREAM_BYTES = 16 * 1024;

export interface LogLimits {
  streamBytes: number;
  totalBytes: number;
}

export function logLimitsOf(settings: { maxLogMib: number; maxLogStorageMib: number }): LogLimits {
  return { streamBytes: settings.maxLogMib * 2 ** 20, totalBytes: settings.maxLogStorageMib * 2 ** 20 };
}

/**
 * How many more bytes storage can take, counting what finished streams hold as free.
 * If these events will need some of that, the commit asks for those streams to be cut.
 */
export async function claimRoom(tx: Transaction, events: NewEvent[], { totalBytes }: LogLimits): Promise<number> {
  const { all, finished } = await storedBytes(tx);
  const neededBytes = events.reduce((sum, event) => sum + eventBytes(event), 0);
  if (finished > 0 && all + neededBytes > totalBytes) tx.wake(PURGE_QUEUE, "all");
  return Math.max(0, totalBytes - (all - finished));
}

/**
 * For a container's output, which cannot be refused: with no room left, a stream makes some from its own oldest lines.
 * Gives false if the stream or its group is gone. Call it once for a stream in a transaction:
 * the cap finds the oldest events through an index, which does not show pending writes.
 */
export async function appendLogEvents(
  tx: Transaction,
  ref: StreamRef,
  events: NewEvent[],
  limits: LogLimits,
): Promise<boolean> {
  const [stream, roomBytes] = await Promise.all([findLogStream(tx, ref), claimRoom(tx, events, limits)]);
  if (!stream) return false;
  const fittingBytes = Math.max(stream.bytes + roomBytes, LEAST_STREAM_BYTES);
  await appendToStream(tx, stream, events, Math.min(limits.streamBytes, fittingBytes));
  return true;
}

export async function appendToStream(
  tx: Transaction,
  stream: LogStream,
  events: NewEvent[],
  maxStreamBytes: number,
): Promise<LogStream> {
  if (events.length === 0) return stream;
  const { cut, openChunkId } = stream;
  // An event from before the cut is cut too, so that the marker stays at the head and stands for the only gap.
  const cutAtMs = cut ? timestampAt(BigInt(cut.position)) : 0;
  const kept = events
    .map(({ timestamp, message }) => ({ timestamp: Math.floor(timestamp), message }))
    .filter(({ timestamp }) => timestamp >= cutAtMs);
  // Ingestion time breaks ties between timestamps, so it must not follow a clock backwards.
  const ingestionMs = Math.max(Math.floor(tx.nowMs), stream.lastIngestionMs ?? 0);
  const open = openChunkId === undefined ? undefined : await tx.get(chunks, openChunkId);
  const written = packEvents(stream, open, kept, ingestionMs).map((chunk) => tx.put(chunks, chunk));

  const grown: LogStream = {
    ...stream,
    nextSerial: stream.nextSerial + kept.length,
    lastIngestionMs: ingestionMs,
    finishedAtMs: undefined,
    cut: cut && { ...cut, lines: cut.lines + events.length - kept.length },
  };
  for (const event of kept) {
    grown.bytes += eventBytes(event);
    grown.firstEventMs = Math.min(grown.firstEventMs ?? Infinity, event.timestamp);
    grown.lastEventMs = Math.max(grown.lastEventMs ?? 0, event.timestamp);
  }
  const last = written.at(-1);
  if (last) grown.openChunkId = last.bytes < OPEN_CHUNK_BYTES ? chunks.idOf(last) : undefined;

  const excessBytes = grown.bytes - Math.max(maxStreamBytes, stream.bytes - MOST_SHRINK_BYTES);
  return tx.put(logStreams, excessBytes > 0 ? await cutOldest(tx, grown, written, excessBytes) : grown);
}

/** Moves the cut forward. A chunk is never rewritten for that: it goes once the cut has passed all of it. */
export async function cutOldest(tx: Transaction, stream: LogStream, written: Chunk[], excessBytes: number) {
  const from = stream.cut ? BigInt(stream.cut.position) + 1n : 0n;
  const { found } = await searchChunks(tx, [chunkIndexes.ofStream(stream.uid)], {
    range: { from, to: positionAt(Infinity) },
    backward: false,
    wanted: { events: Infinity, bytes: excessBytes },
  });
  // The search misses the chunk that holds the marker if nothing follows the marker in it.
  const marked = stream.cut ? await tx.getMany(chunks, [stream.cut.chunkId]) : [];
  const oldest = [...new Set([...marked, ...found, ...written])];
  const events = oldest
    .flatMap((chunk) => eventsOf(chunk).map((event) => ({ event, chunk })))
    .filter(({ event }) => event.position >= from)
    .sort((a, b) => comparePositions(a.event.position, b.event.position));

  let freedBytes = 0;
  const dropped = events.filter(({ event }) => {
    if (freedBytes >= excessBytes) return false;
    freedBytes += eventBytes(event);
    return true;
  });
  const last = dropped.at(-1);
  // Only a rival commit can have taken the events away, and then this one will be run again.
  if (!last) return stream;
  const { position, timestamp } = last.event;
  for (const chunk of oldest) if (summaryOf(chunk).last < position) tx.delete(chunks, chunk);
  const lines = (stream.cut?.lines ?? 0) + dropped.length;
  return {
    ...stream,
    bytes: stream.bytes - freedBytes,
    firstEventMs: timestamp,
    cut: { position: formatPosition(position), chunkId: chunks.idOf(last.chunk), lines },
  };
}
