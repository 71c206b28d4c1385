import { AwsError } from "@slipway/aws-protocol";
import type { Message } from "./message.ts";
import { idOfContents } from "./queue.ts";

export type Receipt = Pick<Message, "id" | "receiveCount">;

export const handleOf = ({ contents, id, receiveCount }: Message) =>
  Buffer.from(`${idOfContents(contents)} ${id} ${receiveCount}`).toString("base64");

export function readHandle(handle: string, queueId: string): Receipt {
  const [, issuer, id, count] = /^(\S+) ([\da-f-]{36}) (\d+)$/.exec(Buffer.from(handle, "base64").toString()) ?? [];
  if (id && issuer === queueId) return { id, receiveCount: Number(count) };
  const message = `The input receipt handle "${handle.slice(0, 1_024)}" is not a valid receipt handle.`;
  throw new AwsError("ReceiptHandleIsInvalid", message, { status: 404 });
}
