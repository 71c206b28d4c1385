import { z } from "zod";

export const ADMIN_PREFIX = "/_slipway/";
export const HEALTH_PATH = `${ADMIN_PREFIX}health`;
export const METRICS_PATH = `${ADMIN_PREFIX}metrics`;
export const RECONCILE_PATH = `${ADMIN_PREFIX}reconcile`;
/** The gateway's route that says which of its addresses a name leads to. */
export const OWN_ADDRESS_ROUTE = "own-address";
/** Where the gateway finds the faults and the reset of an app that runs alone. */
export const APP_CONTROL_PREFIX = `${ADMIN_PREFIX}app/`;
/** Where one service's own routes begin. */
export const routesPrefix = (service: string) => `${ADMIN_PREFIX}${service}/`;
export const PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

export const healthSchema = z.object({
  status: z.enum(["ok", "starting", "unavailable"]),
  redis: z.object({ available: z.boolean(), detail: z.string().optional() }).optional(),
  runtime: z.object({ name: z.string(), available: z.boolean(), detail: z.string() }).optional(),
  /** It has no say in `status`, since all of Slipway's own services work without it. */
  upstream: z.object({ url: z.string(), available: z.boolean(), detail: z.string().optional() }).optional(),
  services: z.record(z.string(), z.string()).optional(),
});
export type Health = z.infer<typeof healthSchema>;
/** It has a `detail` if the data folder or its disk is at fault. */
export type RedisHealth = NonNullable<Health["redis"]>;

export const reconcileReportSchema = z.object({
  findings: z.array(z.object({ kind: z.string(), subject: z.string(), action: z.string() })),
});
