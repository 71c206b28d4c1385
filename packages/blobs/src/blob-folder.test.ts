import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { piecesOf } from "./blob.ts";
import { BlobFolder } from "./blob-folder.ts";
import { DiskFullError, MissingBlobError } from "./errors.ts";

const ID = "ab".repeat(16);

function openFolder() {
  const path = mkdtempSync(join(tmpdir(), "slipway-blobs-"));
  const folder = new BlobFolder(path, path);
  onTestFinished(() => folder.close().then(() => rmSync(path, { recursive: true })));
  return folder;
}

it("refuses what the disk has no room for, before it reads a byte", async () => {
  const source = Readable.from([Buffer.from("a")]);
  await expect(openFolder().write(ID, source, Number.MAX_SAFE_INTEGER)).rejects.toThrow(DiskFullError);
  expect(source.readableDidRead).toBe(false);
});

it("never passes off a short or missing file as whole", async () => {
  const folder = openFolder();
  await folder.write(ID, Readable.from([Buffer.from("abc")]), 3);
  expect(await text(folder.read(ID, { start: 1, end: 3 }))).toBe("bc");
  await expect(text(folder.read(ID, { start: 1, end: 4 }))).rejects.toThrow(MissingBlobError);
  await folder.remove(ID);
  await expect(text(folder.read(ID, { start: 0, end: 1 }))).rejects.toThrow(MissingBlobError);
});

it("tells a write that a shutdown overtakes to try again", async () => {
  const folder = openFolder();
  async function* source() {
    await folder.close();
    yield Buffer.from("a");
  }
  await expect(folder.write(ID, source(), 1)).rejects.toThrow("shutting down");
});

it("finds a range across blobs", () => {
  const blobs = [..."abcd"].map((id) => ({ id, size: 5 }));
  expect(piecesOf(blobs, { start: 7, end: 15 })).toEqual([
    { id: "b", start: 2, end: 5 },
    { id: "c", start: 0, end: 5 },
  ]);
});
