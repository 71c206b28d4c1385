import { type CloudMap, type Scope, scopeKey } from "@slipway/aws-protocol";
import { cloudMapService } from "@slipway/aws-protocol/servicediscovery";
import { defineCollection, joinKey, type Store, type Transaction } from "@slipway/store";
import { z } from "zod";
import { makeRoom } from "../make-room.ts";
import { scopeSchema } from "../scope-schema.ts";

const MOST_RECEIPTS = 1_000;

const receiptSchema = z.object({ scope: scopeSchema, order: z.string(), wire: cloudMapService.shape("Operation") });

export const receiptsIn = (scope: Scope) => joinKey("cloud-map-operations", scopeKey(scope));
export const receiptKey = (scope: Scope, id = "") => joinKey(scopeKey(scope), id);

/** What the API calls an operation. It is stored with the change that it tells of, so it has always succeeded. */
export const receipts = defineCollection<z.infer<typeof receiptSchema>>({
  name: "cloud-map-operation",
  schema: receiptSchema,
  idOf: ({ scope, wire }) => receiptKey(scope, wire.Id),
  indexes: ({ scope, order }) => [{ index: receiptsIn(scope), order }],
});

export async function addReceipt(
  tx: Transaction,
  { store, scope }: { store: Store; scope: Scope },
  Type: CloudMap.OperationType,
  Targets: Record<string, string>,
): Promise<{ OperationId: string }> {
  const [Id, date] = [store.newId(), tx.nowMs / 1000];
  await makeRoom(tx, receipts, receiptsIn(scope), MOST_RECEIPTS);
  const wire = { Id, Type, Targets, OwnerAccount: scope.account, CreateDate: date, UpdateDate: date };
  tx.put(receipts, { scope, order: store.nextOrder(), wire: { ...wire, Status: "SUCCESS" } });
  return { OperationId: Id };
}
