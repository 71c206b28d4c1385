/**
 * A test for a pattern in which `*` stands for any text, `?` for one character if `hasQuestionMark`, and a backslash
 * makes the next character plain. It never backtracks past the last star, unlike a regular expression.
 */
export function wildcardTest(pattern: string, hasQuestionMark: boolean): (text: string) => boolean {
  const sources = [""];
  for (const token of pattern.match(/\\?./gsu) ?? []) {
    const plain = `\\u{${[...token].at(-1)?.codePointAt(0)?.toString(16)}}`;
    if (token === "*") sources.push("");
    else sources.push(sources.pop() + (token === "?" && hasQuestionMark ? "." : plain));
  }
  const last = sources.length - 1;
  const pieces = sources.map(
    (source, i) => new RegExp(`${i === 0 ? "^" : ""}${source}${i === last ? "$" : ""}`, "gsu"),
  );
  return (text) => {
    let at = 0;
    return pieces.every((piece) => {
      piece.lastIndex = at;
      const found = piece.test(text);
      at = piece.lastIndex;
      return found;
    });
  };
}
