import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { z } from "zod";

export const configFolder = () => process.env.DOCKER_CONFIG || join(homedir(), ".docker");

/** Nothing if `config.json` is missing or broken: the `docker` command goes on without it too. */
export function readConfig<T>(schema: z.ZodType<T>): T | undefined {
  return readJsonFile(join(configFolder(), "config.json"), schema);
}

export function readJsonFile<T>(path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return parseJson(new TextDecoder().decode(readFileSync(path)), schema);
  } catch {
    return undefined;
  }
}

export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
