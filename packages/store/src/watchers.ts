import { z } from "zod";

/** Who cares about a record. Its collection wakes each of them, with their own id, in the commit that changes it. */
export const watchersSchema = z.array(z.object({ queue: z.string(), id: z.string() }));

export type Watcher = z.infer<typeof watchersSchema>[number];
