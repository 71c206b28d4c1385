import { AwsError, type Events, refusal, type Scope, scopeKey } from "@slipway/aws-protocol";
import { addJournalEntry, isJournalFull, type Reader } from "@slipway/store";
import { parseShallowObject } from "@slipway/targets";
import type { EventsOperation } from "../../operation.ts";
import { Field } from "../field.ts";
import { READY_EVENT, type ReadyEvent } from "../journal-events.ts";
import { acceptPattern } from "../pattern-rules.ts";
import { invalid, requireBus } from "../rule.ts";

const MOST_BYTES = 256 * 1024;
const LATEST_TIME_SECONDS = 253_402_300_799;
const ENVELOPE_FIELDS = ["id", "account", "source", "time", "region", "detail-type"];

async function readEntry(reader: Reader, scope: Scope, entry: Events.PutEventsRequestEntry): Promise<ReadyEvent> {
  const { Source: source, DetailType: detailType, Detail, Resources: resources = [], Time } = entry;
  if (!source || !detailType || !Detail)
    throw refusal("InvalidArgument")("Source, DetailType and Detail are required arguments.");
  if (source.startsWith("aws.")) throw refusal("NotAuthorizedForSourceException")("Not authorized for the source.");
  if (Time !== undefined && (Time < 0 || Time > LATEST_TIME_SECONDS))
    throw refusal("InvalidArgument")("Parameter Time is not valid.");
  const detail = parseShallowObject(Detail);
  if (!detail) throw refusal("MalformedDetail")("Detail is malformed.");
  const { name: bus } = await requireBus(reader, scope, entry.EventBusName);
  return { bus, source, detailType, resources, detail, timeMs: Time && Time * 1000 };
}

export const putEvents: EventsOperation<"PutEvents"> = async ({ Entries }, { store, scope }) => {
  const texts = Entries.flatMap(({ Source, DetailType, Detail, Resources = [] }) => [
    Source,
    DetailType,
    Detail,
    ...Resources,
  ]);
  if (Buffer.byteLength(texts.join("")) > MOST_BYTES)
    throw invalid(`Total size of the entries in the request is over the limit of ${MOST_BYTES} bytes.`);
  const journal = scopeKey(scope);
  if (await isJournalFull(store, journal))
    throw refusal("ThrottlingException")("Too many events wait for their rules.");
  return store.transact(async (tx) => {
    const results: Events.PutEventsResultEntry[] = [];
    for (const entry of Entries) {
      try {
        const value = await readEntry(tx, scope, entry);
        results.push({ EventId: addJournalEntry(tx, store, { journal, kind: READY_EVENT, value }).id });
      } catch (error) {
        if (!(error instanceof AwsError)) throw error;
        results.push({ ErrorCode: error.code, ErrorMessage: error.message });
      }
    }
    return { Entries: results, FailedEntryCount: results.filter(({ ErrorCode }) => ErrorCode).length };
  });
};

export const testEventPattern: EventsOperation<"TestEventPattern"> = async ({ EventPattern, Event }) => {
  const matches = acceptPattern(EventPattern);
  const event = Buffer.byteLength(Event) <= MOST_BYTES ? parseShallowObject(Event) : undefined;
  if (!event || !ENVELOPE_FIELDS.every((field) => field in event)) {
    throw invalid(`Parameter Event is not valid. It must be a JSON object with ${ENVELOPE_FIELDS.join(", ")}.`);
  }
  return { Result: matches(new Field(event)) };
};
