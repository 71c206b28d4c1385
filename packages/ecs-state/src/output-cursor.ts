import { defineCollection } from "@slipway/store";
import { z } from "zod";

const channelCursorSchema = z.object({
  /** The latest time of a frame, and how many frames were read from the first that has it. */
  timeNs: z.string(),
  frames: z.number(),
  /** The CRC-32 of the last of them, by which a later read knows that it has found the same place. */
  checksum: z.number().optional(),
  /** The start of a line whose end has not come yet, in base64. */
  partialLine: z.string(),
});

/**
 * How far a container's output has been stored. It commits with the lines, so a reader that resumes from it
 * leaves no gap and no duplicate. Each channel has its own, since a runtime's times rise only within one.
 */
export const outputCursors = defineCollection({
  name: "output-cursor",
  isReplaceable: true,
  schema: z.object({
    runtimeId: z.string(),
    /** How many commits have moved it. */
    moves: z.number(),
    lastEventAtMs: z.number(),
    /** An event of several lines that more may join. */
    openEvent: z.object({ timestamp: z.number(), message: z.string() }).optional(),
    stdout: channelCursorSchema.optional(),
    stderr: channelCursorSchema.optional(),
  }),
  idOf: ({ runtimeId }) => runtimeId,
});

export type OutputCursor = z.infer<typeof outputCursors.schema>;
