import { z } from "zod";
import type { Connection } from "./connection.ts";

// The server's own schema would bring the server's code with it.
const healthSchema = z.object({
  status: z.enum(["ok", "starting", "unavailable"]),
  redis: z.object({ available: z.boolean(), detail: z.string().optional() }).optional(),
  runtime: z.object({ name: z.string(), available: z.boolean(), detail: z.string() }).optional(),
  upstream: z.object({ url: z.string(), available: z.boolean(), detail: z.string().optional() }).optional(),
  services: z.record(z.string(), z.string()).optional(),
});

export type Health = z.infer<typeof healthSchema>;

export const readHealth = (slipway: Connection) => slipway.admin("GET", "health", healthSchema);
