import { type Caller, formatArn, parseArn, publicHostOf, type Scope, scopeKey } from "@slipway/aws-protocol";
import { defineCollection, joinKey, type Reader } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../scope-schema.ts";
import { tagsSchema } from "../tags.ts";
import { noQueue } from "./errors.ts";
import { attributesSchema } from "./queue-attributes.ts";

export const RETENTION_QUEUE = "sqs-retention";

const queueSchema = z.object({
  scope: scopeSchema,
  name: z.string(),
  /** Its messages are filed under this. A purge or a delete only lets go of it, and they are removed afterwards. */
  contents: z.string(),
  attributes: attributesSchema,
  tags: tagsSchema,
  createdAtMs: z.number(),
  modifiedAtMs: z.number(),
  purgedAtMs: z.number().optional(),
});
export type Queue = z.infer<typeof queueSchema>;
type QueueName = Pick<Queue, "scope" | "name">;

export const idOf = ({ scope, name }: QueueName) => joinKey(scopeKey(scope), name);
export const arnOf = ({ scope, name }: QueueName) => formatArn("sqs", scope, name);
export const urlOf = ({ scope, name }: QueueName, caller: Caller) =>
  `http://${publicHostOf(caller)}/${scope.account}/${name}`;

export const newContents = (queue: QueueName, uuid: string) => `${idOf(queue)}/${uuid.slice(-12)}`;
export const idOfContents = (contents: string) => contents.slice(0, contents.lastIndexOf("/"));

/** Only the path counts, so a URL from the host holds in a container, and a production one holds here. */
export function idOfUrl(url: string, scope: Scope): string {
  const [name = "", owner = ""] = url.replace(/\/$/, "").split("/").reverse();
  return idOf({ scope: /^\d{12}$/.test(owner) ? { ...scope, account: owner } : scope, name });
}

export function idOfArn(text: string): string | undefined {
  const arn = parseArn(text);
  return arn?.service === "sqs" ? idOf({ scope: arn, name: arn.resource }) : undefined;
}

export const queueIndexes = {
  all: (scope: Scope) => joinKey("sqs-queues", scopeKey(scope)),
  sourcesOf: (deadLetterArn: string) => joinKey("sqs-sources", deadLetterArn),
};

export const queues = defineCollection<Queue>({
  name: "sqs-queue",
  schema: queueSchema,
  isReadOften: true,
  idOf,
  indexes: ({ scope, name, attributes: { RedrivePolicy } }) => [
    { index: queueIndexes.all(scope), order: name },
    ...(RedrivePolicy ? [{ index: queueIndexes.sourcesOf(RedrivePolicy.deadLetterTargetArn), order: name }] : []),
  ],
  wakes: (queue, before = queue) => [queue, before].map(({ contents }) => ({ queue: RETENTION_QUEUE, id: contents })),
});

export async function requireQueue(reader: Reader, id: string): Promise<Queue> {
  const queue = await reader.get(queues, id);
  if (!queue) throw noQueue();
  return queue;
}

export async function queueAt(reader: Reader, arn: string | undefined): Promise<Queue | undefined> {
  const id = arn && idOfArn(arn);
  return id ? reader.get(queues, id) : undefined;
}
