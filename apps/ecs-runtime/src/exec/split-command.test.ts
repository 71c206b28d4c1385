import fc from "fast-check";
import { expect, it } from "vitest";
import { splitCommand } from "./split-command.ts";

it.each([
  ["  ls  -l\t/ ", ["ls", "-l", "/"]],
  [`sh -c "echo \\"$HOME\\" \\n"`, ["sh", "-c", 'echo "$HOME" \\n']],
  [`a\\ b '' x'y z'`, ["a b", "", "xy z"]],
  ["echo 'open", undefined],
  ["echo \\", undefined],
])("splits %s", (command, words) => {
  expect(splitCommand(command)).toEqual(words);
});

it("gives back any words that were quoted", () => {
  const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      expect(splitCommand(words.map(quote).join(" "))).toEqual(words);
    }),
  );
});
