import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { pack, unpack } from "./packing.ts";
import { decodeRecord } from "./record-decoder.ts";

const STAMP = "0123456789abcdef";

it("gives back any JSON, packed against any dictionary or not packed", () => {
  const someJson = fc.json({ stringUnit: "binary" });
  const property = fc.property(someJson, fc.nat(5_000), someJson, (text, repeats, likelyText) => {
    const json = JSON.stringify([text, likelyText, "é".repeat(repeats)]);
    const dictionary = Buffer.from(likelyText);
    expect([unpack(pack(json, dictionary), dictionary), unpack(json, dictionary)]).toEqual([json, json]);
  });
  fc.assert(property);
});

it("opens a record with its collection's dictionary, and reports a damaged one as unreadable", () => {
  const dictionary = Buffer.from('{"id":"a long enough text"}');
  const collection = { schema: z.object({ id: z.string() }), compression: { dictionary } };
  const packed = pack('{"id":"a long enough text, and more"}', dictionary);
  const decode = (text) => decodeRecord(collection, "c:id", STAMP + text);
  expect(decode(packed)).toEqual({ stamp: STAMP, record: { id: "a long enough text, and more" } });
  expect(decode(packed.slice(0, 8))).toEqual({ stamp: STAMP, unreadable: expect.any(Error) });
});
