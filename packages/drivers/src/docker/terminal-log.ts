import { HEADER_BYTES, MAX_TIMESTAMP_BYTES, PIECE_BYTES, STDOUT } from "./log-parser.ts";

const STAMP = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d) `;
const SHORT = String.raw`[^\n]{0,${PIECE_BYTES - 1}}`;
const FULL = String.raw`(?<full>[^\n]{${PIECE_BYTES}})`;
/** A line, or a piece of a long one. The pieces share one time, and the last may lack its newline. */
const FIRST_PIECE = new RegExp(String.raw`^${STAMP}(?:${SHORT}\n|${FULL})`);
const LATER_PIECE = new RegExp(String.raw`^${STAMP}(?:${SHORT}?(?:\n|(?<=\r)(?=${STAMP}))|${FULL}(?=${STAMP}))`);
/** If only the newline was left, the last piece may be empty. */
const PIECE_AFTER_RETURN = new RegExp(`^${STAMP}(?=${STAMP})|${LATER_PIECE.source}`);
const MOST_UNDECIDED_BYTES = PIECE_BYTES + 2 * MAX_TIMESTAMP_BYTES;

/** The engine sends a terminal's log as bare "<time> <data>". This gives it the frames of any other container's. */
export async function* frameTerminalLog(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let rest = "";
  let pattern = FIRST_PIECE;
  for await (const chunk of chunks) {
    rest += chunk.toString("latin1");
    const frames: Buffer[] = [];
    for (let match = pattern.exec(rest); match; match = pattern.exec(rest)) {
      frames.push(toFrame(match[0]));
      rest = rest.slice(match[0].length);
      pattern = patternAfter(match.groups?.full);
    }
    // No later chunk can make a piece of this, so the parser is left to judge it.
    if (rest.includes("\n") || rest.length > MOST_UNDECIDED_BYTES) {
      frames.push(toFrame(rest));
      rest = "";
      pattern = FIRST_PIECE;
    }
    yield Buffer.concat(frames);
  }
  if (rest) yield toFrame(rest);
}

function patternAfter(fullPiece: string | undefined): RegExp {
  if (fullPiece === undefined) return FIRST_PIECE;
  return fullPiece.endsWith("\r") ? PIECE_AFTER_RETURN : LATER_PIECE;
}

function toFrame(piece: string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header[0] = STDOUT;
  header.writeUInt32BE(piece.length, 4);
  return Buffer.concat([header, Buffer.from(piece, "latin1")]);
}
