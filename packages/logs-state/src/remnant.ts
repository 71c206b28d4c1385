import { defineCollection } from "@slipway/store";
import { z } from "zod";

/** Stands for a deleted group or stream until all that it held has been purged. */
const remnantSchema = z.object({
  kind: z.enum(["group", "stream"]),
  uid: z.string(),
  /** Names what was deleted, so that a repeated delete can finish the work. */
  owner: z.string(),
});

export type Remnant = z.infer<typeof remnantSchema>;

export const remnantIndexes = {
  all: "log-remnants",
  of: (owner: string) => `log-remnants:${owner}`,
};

/** Hears that there is a remnant to remove, or that storage is over its limit. */
export const PURGE_QUEUE = "log-purge";

export const remnants = defineCollection<Remnant>({
  name: "log-remnant",
  schema: remnantSchema,
  idOf: ({ uid }) => uid,
  indexes: ({ owner }) => [{ index: remnantIndexes.all }, { index: remnantIndexes.of(owner) }],
  wakes: () => [{ queue: PURGE_QUEUE, id: "all" }],
});
