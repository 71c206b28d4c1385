import type { Store, Transaction } from "@slipway/store";
import { cutOldest, type LogLimits, MOST_SHRINK_BYTES } from "./append.ts";
import { type Chunk, chunks, eventsOf } from "./chunk.ts";
import {
  findLogStream,
  type LogStream,
  logStreamIndexes,
  logStreams,
  type StreamRef,
  storedBytes,
} from "./log-stream.ts";

/** The part of storage that the latest finished streams keep whatever others need, so a job's end can still be read. */
const FINISHED_SHARE = 1 / 16;

/** Notes that the stream's container has ended, so that its lines may give way to newer ones. */
export async function finishLogStream(tx: Transaction, ref: StreamRef): Promise<void> {
  const stream = await findLogStream(tx, ref);
  if (stream && stream.bytes > 0) tx.put(logStreams, { ...stream, finishedAtMs: Math.floor(tx.nowMs) });
}

/** While storage is over its limit, makes one bounded cut in the stream that finished first. False if none was due. */
export function cutFinishedStreams(store: Store, { totalBytes }: LogLimits): Promise<boolean> {
  return store.transact(async (tx) => {
    const { all, finished } = await storedBytes(tx);
    const excessBytes = Math.min(all - totalBytes, finished - totalBytes * FINISHED_SHARE, MOST_SHRINK_BYTES);
    if (excessBytes <= 0) return false;
    const [stream] = (await tx.page(logStreams, logStreamIndexes.finished, { limit: 1 })).items;
    if (!stream) return false;
    const shorter = await cutOldest(tx, stream, [], excessBytes);
    tx.put(logStreams, shorter.bytes === 0 ? await keepOnlyMarker(tx, shorter) : shorter);
    return shorter !== stream;
  });
}

/** A cut leaves the text in the chunk that holds its marker, which for a short stream is all of it. */
async function keepOnlyMarker(tx: Transaction, stream: LogStream): Promise<LogStream> {
  const { cut } = stream;
  const chunk = cut && (await tx.get(chunks, cut.chunkId));
  if (!cut || !chunk) return stream;
  const events = eventsOf(chunk);
  const index = events.findIndex(({ position }) => position === BigInt(cut.position));
  const marked = events[index];
  if (!marked) return stream;
  const marker: Chunk = {
    ...chunk,
    firstSerial: chunk.firstSerial + index,
    firstTimestamp: marked.timestamp,
    firstIngestionTime: marked.ingestionTime,
    bytes: 0,
    timestampOffsets: [0],
    ingestionOffsets: [0],
    messages: [""],
  };
  tx.delete(chunks, chunk);
  tx.put(chunks, marker);
  return { ...stream, openChunkId: undefined, cut: { ...cut, chunkId: chunks.idOf(marker) } };
}
