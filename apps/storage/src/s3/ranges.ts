import { AwsError } from "@slipway/aws-protocol";
import { type ByteRange, sizeOf } from "@slipway/blobs";
import { invalidArgument } from "./errors.ts";
import type { Content } from "./records/object.ts";

const MOST_PARTS = 10_000;

/** Gives nothing for a header that is not one range of bytes: S3 then sends the whole object. */
export function parseRange(header: string, size: number): ByteRange | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header) ?? [];
  if ((!first && !last) || (first && last && Number(last) < Number(first))) return undefined;
  const start = first ? Number(first) : Math.max(size - Number(last), 0);
  if (start < size) return { start, end: first && last ? Math.min(Number(last) + 1, size) : size };
  throw new AwsError("InvalidRange", "The requested range is not satisfiable", {
    status: 416,
    members: { RangeRequested: header, ActualObjectSize: size },
  });
}

/** The range of a copy's source, which must be exact. */
export function parseCopyRange(header: string, size: number): ByteRange {
  const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(header) ?? [];
  if (!(Number(first) <= Number(last))) {
    throw invalidArgument(
      "The x-amz-copy-source-range value must be of the form bytes=first-last where first and last are the zero-based offsets of the first and last bytes to copy",
    );
  }
  if (Number(last) >= size) throw invalidArgument(`Range specified is not valid for source object of size: ${size}`);
  return { start: Number(first), end: Number(last) + 1 };
}

export function checkPartNumber(number: number): void {
  if (number < 1 || number > MOST_PARTS) {
    throw invalidArgument(`Part number must be an integer between 1 and ${MOST_PARTS}, inclusive`);
  }
}

/** An object that was not uploaded in parts is one part. */
export function rangeOfPart({ blobs, upload }: Content, number: number): ByteRange {
  checkPartNumber(number);
  if (number > (upload ? blobs.length : 1)) {
    throw new AwsError("InvalidPartNumber", "The requested partnumber is not satisfiable", { status: 416 });
  }
  return { start: sizeOf(blobs.slice(0, number - 1)), end: sizeOf(upload ? blobs.slice(0, number) : blobs) };
}
