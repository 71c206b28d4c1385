import { textMemberOf } from "@slipway/aws-protocol";
import type { PermissionsOf } from "@slipway/service";
import { arnOf, idOf, idOfUrl, queues } from "./queue.ts";

/** A batch needs the action of its single form, and a queue's own policy counts. */
export const permissionsOf: PermissionsOf = async (
  { caller: { scope, principal }, operation, action, input },
  store,
) => {
  // On AWS a rule or schedule sends to an ARN. Here it must ask for the URL first.
  if (operation === "GetQueueUrl" && principal.kind === "slipway") return [];
  const [url, name] = [textMemberOf(input, "QueueUrl"), textMemberOf(input, "QueueName")];
  const id = url ? idOfUrl(url, scope) : name && idOf({ scope, name });
  if (!id) return undefined;
  const queue = await store.get(queues, id);
  const resource = queue ? arnOf(queue) : name && arnOf({ scope, name });
  return [{ action: action.replace(/Batch$/, ""), resource, resourcePolicy: queue?.attributes.Policy }];
};
