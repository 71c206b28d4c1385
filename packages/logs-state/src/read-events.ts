import type { Reader } from "@slipway/store";
import { type Chunk, chunkIndexes, eventBytes, eventsOf, type StoredEvent } from "./chunk.ts";
import { type Amount, type ChunkSearch, searchChunks } from "./chunk-search.ts";
import { checkNotDeleted, type LogGroup } from "./log-group.ts";
import { findLogStreams, type LogStream } from "./log-stream.ts";
import { comparePositions, formatPosition, type Position, type Range } from "./position.ts";

export interface LogEvent extends StoredEvent {
  streamName: string;
  isMarker: boolean;
}

export interface EventQuery {
  group: LogGroup;
  /** The whole group, if absent. */
  streams?: LogStream[];
  range: Range;
  /** Newest first. */
  backward: boolean;
  limit?: number;
  where?: (event: LogEvent) => boolean;
  /** Asked before each event. It lets a costly `where` end the page early. */
  mustStop?: () => boolean;
}

export interface EventPage {
  /** In the direction of travel. */
  events: LogEvent[];
  /** The edge between what was looked at and the rest of the range. Absent if nothing is left. */
  next?: Position;
}

const MAX_PAGE_EVENTS = 10_000;
const MAX_PAGE_BYTES = 1024 * 1024;
/** Past either of these a page comes back short, with a position to go on from. */
const MOST_EXAMINED_BYTES = 8 * 1024 * 1024;
const MOST_SEARCHES = 16;
const LARGEST_SEARCH: Amount = { events: MAX_PAGE_EVENTS + 1, bytes: MAX_PAGE_BYTES + 1 };

/** A marker stands where a cut event stood, and must not share its id. */
export function eventIdOf({ position, isMarker }: LogEvent): string {
  return formatPosition(isMarker ? position + 1n : position);
}

export async function readLogEvents(reader: Reader, query: EventQuery): Promise<EventPage> {
  const { backward, limit = MAX_PAGE_EVENTS, where, mustStop } = query;
  const events: LogEvent[] = [];
  let { range } = query;
  let pageBytes = 0;
  let examinedBytes = 0;
  // One event more than the page holds shows whether there is another page.
  let wanted = { ...LARGEST_SEARCH, events: limit + 1 };
  for (let search = 0; search < MOST_SEARCHES; search++) {
    const { found, covered } = await readVisibleEvents(reader, query, { range, backward, wanted });
    for (const event of found) {
      const next = backward ? event.position + 1n : event.position;
      if (examinedBytes >= MOST_EXAMINED_BYTES || mustStop?.()) return { events, next };
      const bytes = eventBytes(event);
      examinedBytes += bytes;
      if (where && !where(event)) continue;
      pageBytes += bytes;
      if (events.length === limit || (pageBytes > MAX_PAGE_BYTES && events.length > 0)) return { events, next };
      events.push(event);
    }
    range = backward ? { ...range, to: covered.from } : { ...range, from: covered.to };
    if (range.from >= range.to) return { events };
    wanted = { ...wanted, events: Math.min(wanted.events * 10, LARGEST_SEARCH.events) };
  }
  return { events, next: backward ? range.to : range.from };
}

async function readVisibleEvents(reader: Reader, { group, streams }: EventQuery, search: ChunkSearch) {
  const indexes = streams?.map(({ uid }) => chunkIndexes.ofStream(uid)) ?? [chunkIndexes.ofGroup(group.uid)];
  const { found, covered } = await searchChunks(reader, indexes, search);
  // Read after the chunks: what still exists now had not begun to be purged then.
  const names = found.map(({ streamName }) => streamName);
  const [owners] = await Promise.all([findLogStreams(reader, group, names), checkNotDeleted(reader, group)]);
  const ownersByUid = new Map(owners.map((stream) => [stream.uid, stream]));
  const events = found
    .flatMap((chunk) => visibleEvents(chunk, ownersByUid.get(chunk.streamUid), covered))
    .sort((a, b) => comparePositions(a.position, b.position));
  return { found: search.backward ? events.reverse() : events, covered };
}

function visibleEvents(chunk: Chunk, stream: LogStream | undefined, { from, to }: Range): LogEvent[] {
  if (!stream) return [];
  const { name: streamName, cut } = stream;
  const cutAt = cut ? BigInt(cut.position) : -1n;
  return eventsOf(chunk)
    .filter(({ position }) => position >= from && position < to && position >= cutAt)
    .map(({ timestamp, ingestionTime, position, message }) => {
      const marker = cut && position === cutAt ? markerText(cut.lines) : undefined;
      return { timestamp, ingestionTime, position, streamName, message: marker ?? message, isMarker: Boolean(marker) };
    });
}

function markerText(lines: number): string {
  const what = lines === 1 ? "1 earlier line was" : `${lines} earlier lines were`;
  return `[slipway] ${what} cut from this stream. See --max-log-mib and --max-log-storage-mib.`;
}
