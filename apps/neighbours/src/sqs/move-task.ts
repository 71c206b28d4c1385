import { defineCollection } from "@slipway/store";
import { z } from "zod";
import { MOVE_QUEUE } from "./activity.ts";

const taskSchema = z.object({
  handle: z.string(),
  status: z.enum(["RUNNING", "COMPLETED", "CANCELLED", "FAILED"]),
  failureReason: z.string().optional(),
  /** Without one, each message goes back to where it came from. */
  destinationArn: z.string().optional(),
  mostPerSecond: z.number().optional(),
  moved: z.number(),
  toMove: z.number(),
  startedAtMs: z.number(),
});
export type MoveTask = z.infer<typeof taskSchema>;

/** A dead-letter queue's redrives. Only the latest can be running. */
export const moveTasks = defineCollection({
  name: "sqs-move-tasks",
  schema: z.object({ sourceId: z.string(), latest: taskSchema, earlier: z.array(taskSchema) }),
  idOf: ({ sourceId }) => sourceId,
  wakes: ({ sourceId, latest }, before) =>
    latest.handle === before?.latest.handle ? [] : [{ queue: MOVE_QUEUE, id: sourceId }],
});
