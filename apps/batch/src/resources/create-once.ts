import { createHash } from "node:crypto";
import { batchErrors, type Caller } from "@slipway/aws-protocol";
import { creationReceipts, receiptSlot } from "@slipway/batch-state";
import type { Collection, Store, Transaction } from "@slipway/store";

/** The same for each retry of one SDK call, in hex. Nothing if the client does not mark its calls. */
export function hashOfCall(
  { scope, invocationId }: Pick<Caller, "scope" | "invocationId">,
  input: object,
): string | undefined {
  if (!invocationId) return undefined;
  return createHash("sha256")
    .update(JSON.stringify([invocationId, scope, input]))
    .digest("hex");
}

/**
 * Commits the record that `create` puts, and gives its ARN. An SDK's retry of the same call gets the first ARN again,
 * where AWS would answer with a conflict or a second revision: a crash between commit and reply must be harmless.
 */
export function createOnce(
  { store, ...caller }: Caller & { store: Store },
  input: object,
  create: (tx: Transaction) => Promise<string>,
): Promise<string> {
  const callHash = hashOfCall(caller, input);
  return store.transact(async (tx) => {
    const receipt = callHash ? await tx.get(creationReceipts, receiptSlot(callHash)) : undefined;
    if (receipt && receipt.callHash === callHash) return receipt.arn;

    const arn = await create(tx);
    if (callHash) tx.put(creationReceipts, { callHash, arn });
    return arn;
  });
}

/** Puts a record whose name must be free, and gives its ARN. */
export async function putNew<T>(tx: Transaction, collection: Collection<T>, record: T): Promise<string> {
  const arn = collection.idOf(record);
  if (await tx.get(collection, arn)) throw batchErrors.alreadyExists();
  tx.put(collection, record);
  return arn;
}
