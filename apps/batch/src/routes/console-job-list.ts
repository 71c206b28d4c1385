import { batchErrors, decodePageToken, encodePageToken, lastArnSegment, type Scope } from "@slipway/aws-protocol";
import { type Job, jobIndexes, jobQueuesIndex, jobs, resourceArn } from "@slipway/batch-state";
import { type JobRow, type Listing, STATUS_ORDER } from "@slipway/console-api";
import { idsOf, type Reader, type Store } from "@slipway/store";
import { z } from "zod";
import { countChildren } from "../jobs/find-job.ts";
import { toJobSummary } from "../jobs/wire-job.ts";
import { MOST_QUEUES } from "./console-capacity.ts";

const LISTING = "console jobs";
const SEARCH_STEP = 250;
/** Past this a search answers with what it has, and a token to go on from. */
const MOST_SEARCHED = 5_000;

export const jobQuerySchema = z.strictObject({
  queue: z.string().optional(),
  /** Separated by commas. */
  status: z
    .string()
    .transform((text) => [...new Set(text.split(","))])
    .pipe(z.array(z.enum(STATUS_ORDER)))
    .optional(),
  /** Part of a name, the start of an id, or an ARN. A child's or a node's id finds its parent. */
  search: z.string().toLowerCase().optional(),
  limit: z.coerce.number().int().min(1).max(100).default(50),
  page: z.string().optional(),
});

/** Jobs of every queue, newest first. Their indexes share one order, so one position serves for all. */
export async function listAcrossQueues(
  store: Store,
  scope: Scope,
  { queue, status: statuses, search, limit, page }: z.infer<typeof jobQuerySchema>,
): Promise<Listing<JobRow>> {
  const queueArns = queue
    ? [resourceArn("job-queue", scope, queue)]
    : idsOf(await store.scan(jobQueuesIndex(scope), { limit: MOST_QUEUES }));
  const indexes = queueArns.flatMap(
    (arn) => statuses?.map((status) => jobIndexes.inQueueByStatus(arn, status)) ?? jobIndexes.inQueue(arn),
  );
  const idStart = search?.replace(/^arn:.*\/(?=.)|(?<=.)[:#]\d+$/g, "") ?? "";
  const matches = (job: Job) =>
    (statuses?.includes(job.status) ?? true) &&
    (!search || job.name.toLowerCase().includes(search) || job.id.startsWith(idStart));
  const after = decodePageToken(LISTING, page, batchErrors.badToken);
  const { items, next } = await readMerged(store, indexes, {
    after,
    limit,
    step: search ? SEARCH_STEP : limit + 1,
    matches,
  });
  const rows = items.map(async (job) => ({
    ...toJobSummary(job, await countChildren(store, job), store.nowMs()),
    queue: lastArnSegment(job.queueArn),
  }));
  return { items: await Promise.all(rows), next: encodePageToken(LISTING, next) };
}

interface MergedRead {
  after: string | undefined;
  limit: number;
  step: number;
  matches(job: Job): boolean;
}

async function readMerged(
  reader: Reader,
  indexes: string[],
  { after, limit, step, matches }: MergedRead,
): Promise<Listing<Job>> {
  const items: Job[] = [];
  for (let searched = 0; searched < MOST_SEARCHED; searched += step) {
    const fronts = await Promise.all(indexes.map((index) => reader.scan(index, { after, reverse: true, limit: step })));
    // A job whose status changes between two scans is in both.
    const hits = [...new Map(fronts.flat().map((hit) => [hit.id, hit])).values()]
      .sort((a, b) => (a.position < b.position ? 1 : -1))
      .slice(0, step);
    const byId = new Map((await reader.getMany(jobs, idsOf(hits))).map((job) => [job.id, job]));
    for (const { id, position } of hits) {
      const job = byId.get(id);
      if (job && matches(job)) {
        if (items.length === limit) return { items, next: after };
        items.push(job);
      }
      after = position;
    }
    if (hits.length < step) return { items };
  }
  return { items, next: after };
}
