import { journalEntries, type Store } from "@slipway/store";
import { z } from "zod";
import type { RouteTable } from "./routes.ts";

/** Where EventBridge asks an app to put its own journal entries in its API's words. */
export const EVENT_DETAILS_ROUTE = "event-details";

export const eventDetailsSchema = z.object({
  events: z.array(
    z.object({
      id: z.string(),
      source: z.string(),
      detailType: z.string(),
      resources: z.array(z.string()),
      detail: z.unknown(),
      /** The job or task that the event is about, or the job that the task runs for. */
      subject: z.string().optional(),
    }),
  ),
});
export type DescribedEvent = z.infer<typeof eventDetailsSchema>["events"][number];

/** An entry that is gone or unreadable, or that `describe` gives nothing for, is left out of the answer. */
export function eventDetailRoutes<T>(
  schema: z.ZodType<T>,
  describe: (record: T, store: Store, atMs: number) => Promise<Omit<DescribedEvent, "id"> | undefined>,
): RouteTable<{ store: Store }> {
  return {
    async [`POST /${EVENT_DETAILS_ROUTE}`]({ body }, { store }) {
      const entries = await store.getMany(journalEntries, body(z.array(z.string()).max(100)));
      const events = entries.map(async ({ id, json, atMs }) => {
        const { data: record } = schema.safeParse(JSON.parse(json));
        const event = record && (await describe(record, store, atMs));
        return event ? [{ id, ...event }] : [];
      });
      return { events: (await Promise.all(events)).flat() };
    },
  };
}
