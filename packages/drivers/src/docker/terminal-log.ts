import { HEADER_BYTES, PIECE_BYTES, STDOUT } from "./log-parser.ts";

const STAMP = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d) `;
/** A line, or a piece of a long one. The pieces share one time, and the last may lack its newline. */
const FIRST_PIECE = new RegExp(String.raw`^${STAMP}(?:[^\n]{0,${PIECE_BYTES - 1}}\n|[^\n]{${PIECE_BYTES}})`);
const LATER_PIECE = new RegExp(
  String.raw`^${STAMP}(?:[^\n]{0,${PIECE_BYTES - 1}}?(?:\n|(?<=\r)(?=${STAMP}))|[^\n]{${PIECE_BYTES}})`,
);

/** The engine sends a terminal's log as bare "<time> <data>". This gives it the frames of any other container's. */
export async function* frameTerminalLog(chunks: AsyncIterable<Buffer>, follow: boolean): AsyncGenerator<Buffer> {
  let rest = "";
  let pattern = FIRST_PIECE;
  for await (const chunk of chunks) {
    rest += chunk.toString("latin1");
    const frames: Buffer[] = [];
    for (let piece = pattern.exec(rest)?.[0]; piece; piece = pattern.exec(rest)?.[0]) {
      frames.push(toFrame(piece));
      rest = rest.slice(piece.length);
      pattern = piece.endsWith("\n") ? FIRST_PIECE : LATER_PIECE;
    }
    yield Buffer.concat(frames);
  }
  // A follower cannot tell an unfinished last line from one that was cut short, and leaves it to the last read.
  if (rest && !follow) yield toFrame(rest);
}

function toFrame(piece: string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header[0] = STDOUT;
  header.writeUInt32BE(piece.length, 4);
  return Buffer.concat([header, Buffer.from(piece, "latin1")]);
}
