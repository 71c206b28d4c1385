import { incompleteBody, invalidRequest } from "../errors.ts";

const LONGEST_LINE = 4 * 1024;
const MOST_TRAILERS = 16;
const LINE_FEED = 0x0a;

const malformed = () => invalidRequest("The body is not valid aws-chunked encoding.");

/**
 * Gives the bytes of an `aws-chunked` body, and adds its trailers to `trailers`. Each chunk is a line with its size in
 * hexadecimal, that many bytes and a line's end. One of no bytes comes last, and then a line for each trailer.
 */
export async function* decodeAwsChunked(
  source: AsyncIterable<Buffer>,
  trailers: Map<string, string>,
): AsyncGenerator<Buffer> {
  let expected: "size" | "end of chunk" | "trailer" = "size";
  let bytesLeft = 0;
  let line = "";
  for await (const piece of source) {
    for (let at = 0; at < piece.length; ) {
      if (bytesLeft > 0) {
        const data = piece.subarray(at, at + bytesLeft);
        at += data.length;
        bytesLeft -= data.length;
        yield data;
        continue;
      }
      const end = piece.indexOf(LINE_FEED, at);
      line += piece.toString("latin1", at, end < 0 ? piece.length : end);
      if (line.length > LONGEST_LINE) throw malformed();
      if (end < 0) break;
      const text = line.trim();
      [at, line] = [end + 1, ""];
      if (expected === "trailer") addTrailer(trailers, text);
      else if (expected === "size") {
        bytesLeft = sizeIn(text);
        expected = bytesLeft > 0 ? "end of chunk" : "trailer";
      } else if (text) throw malformed();
      else expected = "size";
    }
  }
  if (expected !== "trailer") throw incompleteBody();
  addTrailer(trailers, line.trim());
}

/** A signature may follow the size. Like every other, it is not checked. */
function sizeIn(line: string): number {
  const [, digits] = /^([0-9a-f]{1,12})(?:;|$)/i.exec(line) ?? [];
  if (!digits) throw malformed();
  return Number.parseInt(digits, 16);
}

function addTrailer(trailers: Map<string, string>, line: string): void {
  if (!line) return;
  const colon = line.indexOf(":");
  if (colon < 1 || trailers.size >= MOST_TRAILERS) throw malformed();
  trailers.set(line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trim());
}
