import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { AwsError } from "@slipway/aws-protocol";
import fc from "fast-check";
import { expect, it } from "vitest";
import { decodeAwsChunked } from "./aws-chunked.ts";
import { CRC_POLYNOMIALS, Digests } from "./checksums.ts";
import { joinCrcs } from "./combine.ts";

const chunks = fc.array(fc.uint8Array({ minLength: 1, maxLength: 40 }).map((bytes) => Buffer.from(bytes)));

const encode = (list) =>
  Buffer.concat([
    ...list.flatMap((chunk) => [
      Buffer.from(`${chunk.length.toString(16)};chunk-signature=0\r\n`),
      chunk,
      Buffer.from("\r\n"),
    ]),
    Buffer.from("0\r\nX-Amz-Checksum-Crc32:abc\r\n\r\n"),
  ]);

function decode(body, pieceSize, trailers = new Map()) {
  const pieces = Array.from({ length: Math.ceil(body.length / pieceSize) }, (_, i) =>
    body.subarray(i * pieceSize, (i + 1) * pieceSize),
  );
  return buffer(decodeAwsChunked(Readable.from(pieces), trailers));
}

it("decodes aws-chunked however the network cuts it", () =>
  fc.assert(
    fc.asyncProperty(chunks, fc.integer({ min: 1, max: 60 }), async (list, pieceSize) => {
      const trailers = new Map();
      expect(await decode(encode(list), pieceSize, trailers)).toEqual(Buffer.concat(list));
      expect([...trailers]).toEqual([["x-amz-checksum-crc32", "abc"]]);
    }),
  ));

it("refuses a damaged body in S3's words, or decodes it", () =>
  fc.assert(
    fc.asyncProperty(chunks, fc.nat(), fc.uint8Array({ maxLength: 4 }), async (list, place, insert) => {
      const body = encode(list);
      const at = place % body.length;
      const outcome = await decode(Buffer.concat([body.subarray(0, at), insert, body.subarray(at + 2)]), 7).catch(
        (error) => error,
      );
      expect(Buffer.isBuffer(outcome) || outcome instanceof AwsError).toBe(true);
    }),
  ));

it.each(Object.entries(CRC_POLYNOMIALS))("joins the %s of parts into that of the whole", (algorithm, polynomial) =>
  fc.assert(
    fc.asyncProperty(chunks, async (list) => {
      const crcOf = async (bytes) => (await Digests.by([algorithm])).update(bytes).of(algorithm);
      const pieces = await Promise.all(list.map(async (bytes) => ({ size: bytes.length, digest: await crcOf(bytes) })));
      expect(joinCrcs(polynomial, pieces)).toEqual(await crcOf(Buffer.concat(list)));
    }),
    { numRuns: 20 },
  ),
);
