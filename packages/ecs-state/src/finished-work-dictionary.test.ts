import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { FINISHED_WORK_DICTIONARY } from "./finished-work-dictionary.ts";

it("is, byte for byte, the one that stored records were compressed against", () => {
  expect(createHash("sha256").update(FINISHED_WORK_DICTIONARY).digest("hex")).toBe(
    "1299d8fdb4a9043a1f94e1564851ded62981cba11cfc582446cd9dc6fd074a3a",
  );
});
