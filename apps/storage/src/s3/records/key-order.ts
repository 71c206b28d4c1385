// Keys are listed in the order of their UTF-8 bytes, which is an index's order too. But an index gives a meaning to the
// lowest and the highest character, so each of those, and its neighbour, is written as a pair that sorts the same.

const PAIRS = new Map([
  ["\0", "\x01\x01"],
  ["\x01", "\x01\x02"],
  ["\u{10FFFE}", "\u{10FFFE}\x01"],
  ["\u{10FFFF}", "\u{10FFFE}\x02"],
]);
const CHARACTERS = new Map(Array.from(PAIRS, ([character, pair]) => [pair, character]));
const anyOf = (texts: Iterable<string>) => new RegExp([...texts].join("|"), "gu");
const [ANY_CHARACTER, ANY_PAIR] = [anyOf(PAIRS.keys()), anyOf(CHARACTERS.keys())];

/** `ranks` order the entries that one key has. */
export const orderOf = (key: string, ...ranks: string[]) =>
  [key.replace(ANY_CHARACTER, (character) => PAIRS.get(character) ?? character), ...ranks].join("\0");

export function parseOrder(order: string): { key: string; ranks: string[] } {
  const [key = "", ...ranks] = order.split("\0");
  return { key: key.replace(ANY_PAIR, (pair) => CHARACTERS.get(pair) ?? pair), ranks };
}

/** The position past every entry of this key, or of this key and rank. */
export const pastEntries = (key: string, ...ranks: string[]) => `${orderOf(key, ...ranks)}\x01`;

/** The position past every key that begins so. */
export const pastPrefix = (prefix: string) => `${orderOf(prefix)}\u{10FFFF}`;
