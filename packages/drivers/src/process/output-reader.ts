// The shim keeps output in segments, each named `output-<time of its first frame>`. A frame is a channel (1 byte:
// 1 or 2), a time (8 bytes), a length (4 bytes) and the data. Times rise strictly, across both channels.
import { type FileHandle, open, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ContainerError, type OutputFrame, type OutputOptions, type OutputWait } from "../driver.ts";
import { ifPresent } from "../system-errors.ts";
import { ChangeWaiter } from "./change-waiter.ts";
import type { ContainerFolder } from "./container-folder.ts";

const HEADER_BYTES = 13;
const CHANNELS = [undefined, "stdout", "stderr"] as const;
/** More than the largest frame. */
const BATCH_BYTES = 262_144;
/** A shim that is killed changes no file, so a wait still looks now and then. */
const IDLE_LOOK_MS = 2_000;

export async function* readOutput(folder: ContainerFolder, options: OutputOptions): AsyncGenerator<OutputFrame[]> {
  const { sinceNs = 0n, signal } = options;
  const files: FileHandle[] = [];
  try {
    // All are opened before any is read, and the newest first, so that a rotation leaves no gap between two.
    for (let isStale = true; isStale; ) {
      isStale = false;
      for (const { startNs, path } of await listSegments(folder)) {
        const file = await ifPresent(open(path));
        if (file) files.unshift(file);
        else isStale = files.length === 0;
        if (!file || startNs <= sinceNs) break;
      }
    }
    for (const file of files) yield* readToEnd(file, sinceNs, signal);
  } finally {
    await Promise.all(files.map((file) => file.close()));
  }
}

export async function awaitOutput(folder: ContainerFolder, { afterNs = 0n, signal }: OutputWait): Promise<void> {
  const waiter = new ChangeWaiter(signal);
  try {
    const before = await endOfOutput(folder);
    // On macOS a folder's watch does not see writes to a file that is held open.
    waiter.watch(folder.path, ...(before ? [before.path] : []));
    for await (const _ of readOutput(folder, { sinceNs: afterNs + 1n, signal })) return;
    while (!signal.aborted && (await folder.state()).status === "running") {
      await waiter.wait(IDLE_LOOK_MS);
      if (!isDeepStrictEqual(await endOfOutput(folder), before)) return;
    }
  } finally {
    waiter.close();
  }
}

async function endOfOutput(folder: ContainerFolder): Promise<{ path: string; size?: number } | undefined> {
  const [newest] = await listSegments(folder);
  return newest && { path: newest.path, size: (await ifPresent(stat(newest.path)))?.size };
}

/** Newest first. */
async function listSegments(folder: ContainerFolder): Promise<{ startNs: bigint; path: string }[]> {
  const names = (await ifPresent(readdir(folder.path))) ?? [];
  const starts = names.flatMap((name) => /^output-([1-9]\d*)$/.exec(name)?.[1] ?? []).map(BigInt);
  return starts
    .sort((a, b) => Number(b - a))
    .map((startNs) => ({ startNs, path: join(folder.path, `output-${startNs}`) }));
}

async function* readToEnd(file: FileHandle, sinceNs: bigint, signal: AbortSignal): AsyncGenerator<OutputFrame[]> {
  const { size } = await file.stat();
  for (let position = 0; position < size && !signal.aborted; ) {
    const buffer = Buffer.allocUnsafe(Math.min(size - position, BATCH_BYTES));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    const frames: OutputFrame[] = [];
    let at = 0;
    while (at + HEADER_BYTES <= bytesRead) {
      const end = at + HEADER_BYTES + buffer.readUInt32BE(at + 9);
      const channel = CHANNELS[buffer.readUInt8(at)];
      if (!channel || end - at > BATCH_BYTES) {
        // The frames before it are given first.
        if (at > 0) break;
        throw new ContainerError("The output file is malformed.");
      }
      if (end > bytesRead) break;
      const timeNs = buffer.readBigUInt64BE(at + 1);
      if (timeNs >= sinceNs) frames.push({ channel, timeNs, data: buffer.subarray(at + HEADER_BYTES, end) });
      at = end;
    }
    // The last frame is still being written, or its shim died writing it.
    if (at === 0) return;
    position += at;
    if (frames.length > 0) yield frames;
  }
}
