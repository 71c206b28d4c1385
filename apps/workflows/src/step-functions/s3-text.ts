import type { Readable } from "node:stream";

// The model types an object's body as a stream, but the client sends it and gives it back as text.
export const bodyOf = (text: string) => text as unknown as Readable;
export const textOf = (body: Readable | undefined) => String(body ?? "");
