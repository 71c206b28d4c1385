import { deflateRawSync, inflateRawSync } from "node:zlib";

/** No JSON begins with it. */
const MARK = "~";

/** Small buffers: setting them up is most of the work. */
const OPTIONS = { windowBits: 12, memLevel: 4, chunkSize: 2048 };

export function pack(json: string, dictionary: Buffer): string {
  return MARK + deflateRawSync(json, { ...OPTIONS, dictionary }).toString("base64");
}

/** Gives the JSON of a record, whether or not it was packed. Throws if it is damaged. */
export function unpack(text: string, dictionary: Buffer | undefined): string {
  if (!text.startsWith(MARK)) return text;
  return inflateRawSync(Buffer.from(text.slice(MARK.length), "base64"), { ...OPTIONS, dictionary }).toString();
}
