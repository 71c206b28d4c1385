import { AwsError, type Sqs } from "@slipway/aws-protocol";
import { sqsError } from "@slipway/aws-protocol/sqs";

const MOST_ENTRIES = 10;

/** What became of one entry. A call for a single message is a batch of one. */
export type Outcome<T> = T | AwsError;

export function checkEntries(entries: { Id: string }[]): void {
  if (entries.length === 0) throw sqsError("EmptyBatchRequest", "There should be at least one entry in the request.");
  if (entries.length > MOST_ENTRIES) {
    const message = `Maximum number of entries per request are ${MOST_ENTRIES}. You have sent ${entries.length}.`;
    throw sqsError("TooManyEntriesInBatchRequest", message);
  }
  const ids = entries.map(({ Id }) => Id);
  if (!ids.every((id) => /^[\w-]{1,80}$/.test(id))) {
    throw sqsError(
      "InvalidBatchEntryId",
      "A batch entry id can only contain alphanumeric characters, hyphens and underscores. It can be at most 80 letters long.",
    );
  }
  const repeated = ids.find((id, i) => ids.indexOf(id) < i);
  if (repeated) throw sqsError("BatchEntryIdsNotDistinct", `Id ${repeated} repeated.`);
}

/** In order. `work` must refuse an entry before it writes anything. */
export async function forEachEntry<Entry, T>(entries: Entry[], work: (entry: Entry) => Promise<T>) {
  const outcomes: Outcome<T>[] = [];
  for (const entry of entries) {
    outcomes.push(await work(entry).catch((error) => (error instanceof AwsError ? error : Promise.reject(error))));
  }
  return outcomes;
}

export function soleResult<T>([outcome]: Outcome<T>[]): T {
  if (outcome === undefined || outcome instanceof AwsError) throw outcome;
  return outcome;
}

export function batchResult<T extends object>(entries: { Id: string }[], outcomes: Outcome<T>[]) {
  const Successful: (T & { Id: string })[] = [];
  const Failed: Sqs.BatchResultErrorEntry[] = [];
  for (const [i, outcome] of outcomes.entries()) {
    const Id = entries[i]?.Id ?? "";
    if (outcome instanceof AwsError) {
      Failed.push({ Id, SenderFault: true, Code: outcome.code, Message: outcome.message });
    } else Successful.push({ ...outcome, Id });
  }
  return { Successful, Failed };
}
