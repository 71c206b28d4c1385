import { elbService } from "@slipway/aws-protocol/elbv2";
import { defineCollection, joinKey, type Transaction, watchersSchema } from "@slipway/store";
import { z } from "zod";
import { changesRouting, ROUTING_CHANGED } from "./activity.ts";
import { DEREGISTRATION_DELAY, type TargetGroup } from "./target-group.ts";

/** Both ways to a container. Which of them works depends on where the balancer runs. */
const locationSchema = z.object({
  /** Absent for a container in the host's network. */
  address: z.string().optional(),
  containerPort: z.number(),
  /** Those that the runtime has published on loopback. */
  ports: z.array(z.object({ containerPort: z.number(), hostPort: z.number() })),
});

const targetSchema = z.object({
  groupArn: z.string(),
  /** An IP address or an instance's id. */
  id: z.string(),
  port: z.number(),
  /** Set if a service registered it. An address passes from task to task, so this is what tells targets apart. */
  taskId: z.string().optional(),
  /** Absent while no task has its address. Nothing is then sent to it. */
  location: locationSchema.optional(),
  state: z.enum(["initial", "healthy", "unhealthy", "unused", "draining"]),
  /** Its latest check, if that failed. `detail` is for `slipway why`. */
  failure: z
    .object({ reason: elbService.shape("TargetHealthReasonEnum"), description: z.string(), detail: z.string() })
    .optional(),
  drainUntilMs: z.number().optional(),
  /** Woken when its state changes, and when it has drained. */
  watchers: watchersSchema.optional(),
});

export type Location = z.infer<typeof locationSchema>;
export type Target = z.infer<typeof targetSchema>;

export const ALL_TARGETS = "targets";
export const targetsIn = (groupArn: string) => `${ALL_TARGETS}:${groupArn}`;

export const taskTargetKey = (groupArn: string, taskId: string, containerPort: number) =>
  joinKey(groupArn, "task", taskId, String(containerPort));

export function targetKey({ groupArn, id, port, taskId, location }: Target): string {
  return taskId
    ? taskTargetKey(groupArn, taskId, location?.containerPort ?? port)
    : joinKey(groupArn, id, String(port));
}

export const targets = defineCollection<Target>({
  name: "target",
  schema: targetSchema,
  statusOf: ({ state }) => state,
  idOf: targetKey,
  indexes: ({ groupArn }) => [{ index: ALL_TARGETS }, { index: targetsIn(groupArn) }],
  ...changesRouting,
  wakes: ({ state, watchers = [] }, before) => [ROUTING_CHANGED, ...(before && state !== before.state ? watchers : [])],
});

/** It gets no new requests, and is removed once those in flight have ended, or at `drainUntilMs`. */
export function beginDrain(target: Target, group: TargetGroup, nowMs: number): Target {
  if (target.state === "draining") return target;
  const seconds = Number(group.attributes[DEREGISTRATION_DELAY.key] ?? DEREGISTRATION_DELAY.defaultSeconds);
  return { ...target, state: "draining", drainUntilMs: nowMs + seconds * 1000 };
}

export function removeTarget(tx: Transaction, target: Target): void {
  tx.delete(targets, target);
  for (const { queue, id } of [ROUTING_CHANGED, ...(target.watchers ?? [])]) tx.wake(queue, id);
}
