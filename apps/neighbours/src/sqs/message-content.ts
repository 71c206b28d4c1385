import { createHash } from "node:crypto";
import { AwsError, type Sqs } from "@slipway/aws-protocol";
import { z } from "zod";
import { invalid, missing } from "./errors.ts";
import type { Body } from "./message.ts";

const MOST_ATTRIBUTES = 10;
const LONGEST_NAME = 256;
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const base64 = z.base64();

export type Content = Omit<Body, "id">;
export type MessageAttribute = Body["attributes"][number];
type Sent = Pick<Sqs.SendMessageRequest, "MessageBody" | "MessageAttributes" | "MessageSystemAttributes">;

export function readContent({ MessageBody, MessageAttributes = {}, MessageSystemAttributes = {} }: Sent): Content {
  if (!MessageBody) throw missing("MessageBody");
  const [character] = NOT_XML.exec(MessageBody) ?? [];
  if (character) {
    const code = character.charCodeAt(0).toString(16).toUpperCase();
    throw new AwsError(
      "InvalidMessageContents",
      `Invalid binary character '#x${code}' was found in the message body, the set of allowed characters is #x9 | #xA | #xD | #x20 to #xD7FF | #xE000 to #xFFFD | #x10000 to #x10FFFF`,
    );
  }
  const attributes = Object.entries(MessageAttributes);
  if (attributes.length > MOST_ATTRIBUTES) {
    throw invalid(`Number of message attributes [${attributes.length}] exceeds the allowed maximum [10].`);
  }
  const { AWSTraceHeader: trace } = MessageSystemAttributes;
  if (trace && (trace.DataType !== "String" || !trace.StringValue || trace.StringValue.length > 1_024)) {
    throw invalid("Message system attribute 'AWSTraceHeader' must be a String of 1 to 1024 characters.");
  }
  return { text: MessageBody, attributes: attributes.map(readAttribute), traceHeader: trace?.StringValue };
}

function readAttribute([name, value]: MessageAttribute): MessageAttribute {
  const { DataType, StringValue, BinaryValue, StringListValues = [], BinaryListValues = [] } = value;
  if (name.length > LONGEST_NAME || !/^[\w-]+(\.[\w-]+)*$/.test(name)) {
    throw invalid(
      "A message attribute's name has 1 to 256 letters, digits, hyphens, underscores and periods. A period cannot be first, last or doubled.",
    );
  }
  const refuse = (problem: string) => invalid(`Message (user) attribute '${name}' ${problem}.`);
  if (/^(aws|amazon)\./i.test(name)) throw refuse("starts with 'AWS.' or 'Amazon.', which are reserved");
  const [, type] = /^(String|Number|Binary)(\..+)?$/.exec(DataType) ?? [];
  if (!type || DataType.length > LONGEST_NAME) {
    throw refuse("must have one of the following type prefixes: Binary, Number, String");
  }
  if (StringListValues.length + BinaryListValues.length > 0) throw refuse("has list values, which are not supported");
  const text = type === "Binary" ? BinaryValue : StringValue;
  if (!text) throw refuse(`must contain a non-empty value of type '${type}'`);
  if (BinaryValue && StringValue) throw refuse("has multiple values");
  if (type === "Number" && !NUMBER.test(text)) throw refuse("cannot be cast to a number");
  if (type === "Binary" ? !base64.safeParse(text).success : NOT_XML.test(text)) throw refuse("has invalid characters");
  return [name, type === "Binary" ? { DataType, BinaryValue } : { DataType, StringValue }];
}

const bytesOf = ({ StringValue = "", BinaryValue }: Sqs.MessageAttributeValue) =>
  BinaryValue ? Buffer.from(BinaryValue, "base64") : Buffer.from(StringValue);

export function sizeOf({ MessageBody, MessageAttributes = {} }: Sent): number {
  return Object.entries(MessageAttributes).reduce(
    (sum, [name, value]) => sum + Buffer.byteLength(name + value.DataType) + bytesOf(value).length,
    Buffer.byteLength(MessageBody),
  );
}

export const md5Of = (text: string) => createHash("md5").update(text).digest("hex");

/** SDKs work this out too, and fail a call whose digest differs. */
export function md5OfAttributes(attributes: MessageAttribute[]): string | undefined {
  if (attributes.length === 0) return undefined;
  const hash = createHash("md5");
  const addWithLength = (bytes: Buffer) => {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(bytes.length);
    hash.update(length).update(bytes);
  };
  for (const [name, value] of attributes.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
    addWithLength(Buffer.from(name));
    addWithLength(Buffer.from(value.DataType));
    hash.update(Buffer.of(value.BinaryValue ? 2 : 1));
    addWithLength(bytesOf(value));
  }
  return hash.digest("hex");
}
