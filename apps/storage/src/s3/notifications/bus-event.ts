import { describeEventsOf } from "@slipway/service";
import { z } from "zod";

const eventSchema = z.object({ detailType: z.string(), resources: z.array(z.string()), detail: z.unknown() });

export const describeEvent = describeEventsOf(eventSchema, async (event) => ({ source: "aws.s3", ...event }));
