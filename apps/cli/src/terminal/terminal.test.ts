import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { SHELLS } from "./shell-variables.ts";
import { printable, toJson } from "./text.ts";

const anyText = fc.string({
  unit: fc.oneof(fc.string({ unit: "binary-ascii", maxLength: 1 }), fc.constantFrom("\u009b", "\u202e", "é", "'")),
});

it("leaves nothing in users' text that could move the terminal", () => {
  fc.assert(fc.property(anyText, (text) => !/[\p{Cc}\u202e]/u.test(printable(text) + toJson(text))));
  fc.assert(fc.property(anyText, (text) => JSON.parse(toJson(text)) === text));
});

it("quotes any value so that sh reads it back", () => {
  const values = fc.sample(anyText, 100).map((text) => text.replaceAll("\0", ""));
  const script = values.map((value) => `${SHELLS.sh("V", value)}; printf '%s\\0' "$V"`).join("\n");
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0")).toEqual([...values, ""]);
});

it("quotes for fish and PowerShell", () => {
  expect(SHELLS.fish("V", "a'\\$b")).toBe("set -gx V 'a\\'\\\\$b'");
  expect(SHELLS.powershell("V", "a'\u2019$b")).toBe("$env:V = 'a''\u2019\u2019$b'");
});
