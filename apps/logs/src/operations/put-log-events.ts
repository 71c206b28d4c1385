import { type Logs, logsErrors } from "@slipway/aws-protocol";
import {
  appendToStream,
  claimRoom,
  eventBytes,
  logLimitsOf,
  type NewEvent,
  requireLogGroup,
  requireLogStream,
  sequenceTokenOf,
} from "@slipway/logs-state";
import type { Operation } from "../operation.ts";

const MAX_BATCH_BYTES = 1024 * 1024;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MAX_AGE_MS = 14 * DAY_MS;
const MAX_LEAD_MS = 2 * HOUR_MS;

export const putLogEvents: Operation<"PutLogEvents"> = (input, { store, scope, settings }) => {
  checkBatch(input.logEvents);
  return store.transact(async (tx) => {
    const group = await requireLogGroup(tx, scope, input.logGroupName);
    const before = await requireLogStream(tx, group, input.logStreamName);
    const { accepted, rejected } = sortOut(input.logEvents, tx.nowMs, group.retentionInDays);
    const limits = logLimitsOf(settings);
    if ((await claimRoom(tx, accepted, limits)) === 0) throw logsErrors.storageFull(settings.maxLogStorageMib);
    const stream = await appendToStream(tx, before, accepted, limits.streamBytes);
    return { nextSequenceToken: sequenceTokenOf(stream), rejectedLogEventsInfo: rejected };
  });
};

function checkBatch(events: NewEvent[]): void {
  const bytes = events.reduce((sum, event) => sum + eventBytes(event), 0);
  if (bytes > MAX_BATCH_BYTES) {
    throw logsErrors.invalidParameter(`Upload too large: ${bytes} bytes exceeds limit of ${MAX_BATCH_BYTES}`);
  }
  if (events.some(({ timestamp }, i) => timestamp < (events[i - 1]?.timestamp ?? 0))) {
    throw logsErrors.invalidParameter("Log events in a single PutLogEvents request must be in chronological order.");
  }
}

/** The events are in time order, so the rejected ones are at the two ends. */
function sortOut(events: NewEvent[], nowMs: number, retentionInDays = Infinity) {
  const countBefore = (limitMs: number) => events.findLastIndex(({ timestamp }) => timestamp < limitMs) + 1;
  const tooOldEnd = countBefore(nowMs - MAX_AGE_MS);
  const expiredEnd = countBefore(nowMs - retentionInDays * DAY_MS);
  const tooNewStart = countBefore(nowMs + MAX_LEAD_MS + 1);
  const accepted = events.slice(Math.max(tooOldEnd, expiredEnd), tooNewStart);
  if ((accepted.at(-1)?.timestamp ?? 0) - (accepted[0]?.timestamp ?? 0) > DAY_MS) {
    throw logsErrors.invalidParameter(
      "The batch of log events in a single PutLogEvents request cannot span more than 24 hours.",
    );
  }
  const rejected: Logs.RejectedLogEventsInfo = {
    tooOldLogEventEndIndex: tooOldEnd || undefined,
    expiredLogEventEndIndex: expiredEnd || undefined,
    tooNewLogEventStartIndex: tooNewStart < events.length ? tooNewStart : undefined,
  };
  return { accepted, rejected: accepted.length < events.length ? rejected : undefined };
}
