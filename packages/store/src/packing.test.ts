import fc from "fast-check";
import { expect, it } from "vitest";
import { pack, unpack } from "./packing.ts";

const STAMP = "0123456789abcdef";

it("gives back any JSON, packed or not", () => {
  const property = fc.property(fc.json({ stringUnit: "binary" }), fc.nat(5_000), (text, repeats) => {
    const json = JSON.stringify([text, "é".repeat(repeats)]);
    expect([unpack(STAMP + pack(json)), unpack(STAMP + json)]).toEqual([STAMP + json, STAMP + json]);
  });
  fc.assert(property);
});

it("still reads what an earlier version packed", () => {
  expect(unpack(`${STAMP}~gxapidQoU5OUcIQ1io2GtQA=`)).toBe(
    `${STAMP}{"id":"a","clusterArn":"arn:aws:ecs:us-east-1:000000000000:cluster/AWSBatch-b","status":"SUCCEEDED","settledAtMs":1}`,
  );
});

it("leaves a damaged record as it is", () => {
  const damaged = STAMP + pack('{"id":"a long enough text"}').slice(0, 8);
  expect(unpack(damaged)).toBe(damaged);
});
