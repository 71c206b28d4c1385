import { type Scope, scopeKey } from "@slipway/aws-protocol";
import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import { defineCollection, joinKey, type Store, type Transaction } from "@slipway/store";
import { z } from "zod";
import { makeRoom } from "../make-room.ts";
import { scopeSchema } from "../scope-schema.ts";
import { ECS_SERVICES, type Target } from "./target.ts";

const MOST_ACTIVITIES = 1_000;

const activitySchema = z.object({
  scope: scopeSchema,
  order: z.string(),
  wire: autoScalingService.shape("ScalingActivity"),
});

export const activitiesIn = (scope: Scope) => joinKey("scaling-activities", scopeKey(scope));

export const activities = defineCollection<z.infer<typeof activitySchema>>({
  name: "scaling-activity",
  schema: activitySchema,
  idOf: ({ wire }) => wire.ActivityId,
  indexes: ({ scope, order }) => [{ index: activitiesIn(scope), order }],
});

export async function addActivity(
  tx: Transaction,
  store: Store,
  { scope, resourceId }: Target,
  { id, count, cause, atMs }: NonNullable<Target["change"]>,
  failure: string | undefined,
): Promise<void> {
  await makeRoom(tx, activities, activitiesIn(scope), MOST_ACTIVITIES);
  tx.put(activities, {
    scope,
    order: store.nextOrder(),
    wire: {
      ...ECS_SERVICES,
      ActivityId: id,
      ResourceId: resourceId,
      Description: `Setting desired count to ${count}.`,
      Cause: cause,
      StartTime: atMs / 1000,
      EndTime: tx.nowMs / 1000,
      StatusCode: failure ? "Failed" : "Successful",
      StatusMessage: failure
        ? `Failed to set desired count to ${count}. Reason: ${failure}`
        : `Successfully set desired count to ${count}.`,
    },
  });
}
