import { readFile, stat } from "node:fs/promises";
import { invalid } from "../errors.ts";
import { MOST_TEMPLATE_BYTES } from "./document.ts";

export async function readTemplateFile(path: string): Promise<string> {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    throw invalid(error.code === "ENOENT" ? "There is no such file." : error.message);
  };
  const file = await stat(path).catch(unreadable);
  if (!file.isFile()) throw invalid("It is not a file.");
  if (file.size > MOST_TEMPLATE_BYTES) throw invalid(`It is ${file.size} bytes; the limit is ${MOST_TEMPLATE_BYTES}.`);
  const bytes = await readFile(path).catch(unreadable);
  // Windows PowerShell saves redirected output as UTF-16.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw invalid("It is not UTF-8 text. Save it as UTF-8.");
  }
}
