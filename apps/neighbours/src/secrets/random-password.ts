import { randomInt } from "node:crypto";
import type { SecretsOperation } from "../operation.ts";
import { invalidParameter } from "./secret.ts";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

const pickFrom = (characters: string[]) => characters[randomInt(characters.length)] ?? "";

export const getRandomPassword: SecretsOperation<"GetRandomPassword"> = async (input) => {
  const { PasswordLength = 32, ExcludeCharacters = "", RequireEachIncludedType = true } = input;
  const usable = (characters: string) => [...characters].filter((character) => !ExcludeCharacters.includes(character));
  const kinds = [
    input.ExcludeLowercase ? "" : LETTERS,
    input.ExcludeUppercase ? "" : LETTERS.toUpperCase(),
    input.ExcludeNumbers ? "" : "0123456789",
    input.ExcludePunctuation ? "" : PUNCTUATION,
  ]
    .filter(Boolean)
    .map(usable);
  const all = [...kinds.flat(), ...usable(input.IncludeSpace ? " " : "")];
  const required = RequireEachIncludedType ? kinds : [];
  if (all.length === 0) throw invalidParameter("All characters have been excluded from selection.");
  if (required.some(({ length }) => length === 0))
    throw invalidParameter("All characters of the desired type have been excluded.");
  if (required.length > PasswordLength)
    throw invalidParameter("Password length is too short based on the required types.");
  const password = Array.from({ length: PasswordLength - required.length }, () => pickFrom(all));
  for (const kind of required) password.splice(randomInt(password.length + 1), 0, pickFrom(kind));
  return { RandomPassword: password.join("") };
};
