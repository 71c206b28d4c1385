import { pageOfIndex, refusal } from "@slipway/aws-protocol";
import type { CloudMapOperation as Operation } from "../../operation.ts";
import { pageRequest, passes } from "../find.ts";
import { receiptKey, receipts, receiptsIn } from "../receipt.ts";

export const getOperation: Operation<"GetOperation"> = async ({ OperationId }, { store, scope }) => {
  const receipt = await store.get(receipts, receiptKey(scope, OperationId));
  if (!receipt) throw refusal("OperationNotFound")(`The operation ${OperationId} does not exist.`);
  return { Operation: receipt.wire };
};

export const listOperations: Operation<"ListOperations"> = async (input, { store, scope }) => {
  const { items, nextToken } = await pageOfIndex(store, receipts, receiptsIn(scope), {
    ...pageRequest(input),
    where: ({ wire: { Targets, Status: STATUS, Type: TYPE, UpdateDate } }) =>
      passes(input.Filters, {
        NAMESPACE_ID: Targets?.NAMESPACE,
        SERVICE_ID: Targets?.SERVICE,
        STATUS,
        TYPE,
        UPDATE_DATE: `${UpdateDate}`,
      }),
  });
  return { Operations: items.map(({ wire: { Id, Status } }) => ({ Id, Status })), NextToken: nextToken };
};
