import { type CloudWatch, type Scope, scopeKey } from "@slipway/aws-protocol";
import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import { defineCollection, joinKey, type Store, type Transaction } from "@slipway/store";
import { z } from "zod";
import { makeRoom } from "../../make-room.ts";
import { scopeSchema } from "../../scope-schema.ts";
import type { Alarm } from "./alarm.ts";

const MOST_ITEMS = 2_000;

const itemSchema = z.object({
  id: z.string(),
  scope: scopeSchema,
  order: z.string(),
  item: cloudWatchService.shape("AlarmHistoryItem"),
});

export const historyIn = (scope: Scope) => joinKey("alarm-history", scopeKey(scope));

/** It outlasts its alarm, as on AWS. */
export const history = defineCollection<z.infer<typeof itemSchema>>({
  name: "alarm-history",
  schema: itemSchema,
  idOf: ({ id }) => id,
  indexes: ({ scope, order }) => [{ index: historyIn(scope), order }],
});

export async function addHistory(
  tx: Transaction,
  store: Store,
  { scope, settings: { AlarmName } }: Alarm,
  [HistoryItemType, HistorySummary, data]: [CloudWatch.HistoryItemType, string, object],
): Promise<void> {
  const about = { AlarmName, AlarmType: "MetricAlarm" as const, Timestamp: tx.nowMs / 1000 };
  const item = { ...about, HistoryItemType, HistorySummary, HistoryData: JSON.stringify({ version: "1.0", ...data }) };
  await makeRoom(tx, history, historyIn(scope), MOST_ITEMS);
  tx.put(history, { id: store.newId(), scope, order: store.nextOrder(), item });
}
