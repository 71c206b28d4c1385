import { formatArn, isJsonObject, parseJson } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import { invalidValue, missing } from "../errors.ts";
import type { Operation } from "../operation.ts";
import { arnOf, idOfUrl, type Queue, queues } from "../queue.ts";
import { withAttributes } from "../queue-attributes.ts";

const SHARED_ACTIONS =
  /^(\*|SendMessage|ReceiveMessage|DeleteMessage|ChangeMessageVisibility|GetQueue(Attributes|Url)|PurgeQueue|ListDeadLetterSourceQueues)$/;

/** A policy writes a list of one as that one. */
const unwrapped = (list: string[]) => (list.length === 1 ? list[0] : list);
const hasLabel = (label: string) => (statement: unknown) => isJsonObject(statement) && statement.Sid === label;

function editStatements(tx: Transaction, queue: Queue, edit: (statements: unknown[]) => unknown[]) {
  const stored = parseJson(queue.attributes.Policy ?? "");
  const policy = isJsonObject(stored) ? stored : { Version: "2008-10-17", Id: `${arnOf(queue)}/SQSDefaultPolicy` };
  const Statement = edit([policy.Statement ?? []].flat());
  const Policy = Statement.length > 0 ? JSON.stringify({ ...policy, Statement }) : "";
  tx.put(queues, { ...queue, attributes: withAttributes(queue.attributes, { Policy }), modifiedAtMs: tx.nowMs });
  return {};
}

export const addPermission: Operation<"AddPermission"> = async (input, { writer, scope }) => {
  const { QueueUrl, Label, AWSAccountIds: accounts, Actions: actions } = input;
  if (!/^[\w-]{1,80}$/.test(Label)) throw invalidValue("Label", Label, "Must be 1 to 80 letters, digits, - or _");
  if (accounts.length === 0) throw missing("AWSAccountIds");
  if (actions.length === 0) throw missing("Actions");
  const badAccount = accounts.find((account) => !/^\d{12}$/.test(account));
  if (badAccount !== undefined) throw invalidValue("PrincipalId", badAccount, "Unable to verify");
  const badAction = actions.find((action) => !SHARED_ACTIONS.test(action));
  if (badAction !== undefined) {
    throw invalidValue("ActionName", badAction, "Only the queue owner is allowed to invoke this action");
  }
  return writer.transact(idOfUrl(QueueUrl, scope), async (tx, queue) =>
    editStatements(tx, queue, (statements) => {
      if (statements.some(hasLabel(Label))) throw invalidValue("Label", Label, "Already exists");
      const AWS = unwrapped(accounts.map((account) => formatArn("iam", { ...scope, account }, "root")));
      const Action = unwrapped(actions.map((action) => `SQS:${action}`));
      return [...statements, { Sid: Label, Effect: "Allow", Principal: { AWS }, Action, Resource: arnOf(queue) }];
    }),
  );
};

export const removePermission: Operation<"RemovePermission"> = ({ QueueUrl, Label }, { writer, scope }) =>
  writer.transact(idOfUrl(QueueUrl, scope), async (tx, queue) =>
    editStatements(tx, queue, (statements) => {
      if (!statements.some(hasLabel(Label))) throw invalidValue("Label", Label, "can't find label");
      return statements.filter((statement) => !hasLabel(Label)(statement));
    }),
  );
