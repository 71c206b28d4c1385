import { expect, it } from "vitest";
import { z } from "zod";
import { decodeRecord } from "./record-decoder.ts";

const collection = { name: "c", isReadOften: true, schema: z.object({ list: z.array(z.number()) }), idOf: () => "id" };
const decode = (json) => decodeRecord(collection, "c:id", `0123456789abcdef${json}`);

it("shares a record that is read often, which no reader can then change", () => {
  const { record } = decode('{"list":[1]}');
  expect(decode('{"list":[1]}').record).toBe(record);
  expect(() => record.list.push(2)).toThrow(TypeError);
});

it("goes by the whole text, so that it sees a change or damage under the same stamp", () => {
  decode('{"list":[1]}');
  expect(decode('{"list":[2]}').record).toEqual({ list: [2] });
  expect(decode('{"list":[2').unreadable).toBeDefined();
});
