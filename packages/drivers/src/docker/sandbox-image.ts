import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";
import { ContainerError, type Route } from "../driver.ts";
import { type Engine, refusedBy } from "./engine.ts";

/** By the engine's architecture. Their source is sandbox-program/pause.c. */
const EXECUTABLES = new Map(
  ["amd64", "arm64"].map((name) => [name, readFileSync(new URL(`./sandbox-program/pause-${name}`, import.meta.url))]),
);
const digest = createHash("sha256").update(Buffer.concat([...EXECUTABLES.values()]));

/** The tag follows the program's bytes, so an image that another version made is never taken for this one's. */
export const SANDBOX_IMAGE = `slipway-sandbox:${digest.digest("hex").slice(0, 12)}`;
export const SANDBOX_PROGRAM = "/pause";

export async function importSandboxImage(engine: Engine): Promise<void> {
  const { architecture } = await engine.facts();
  const executable = EXECUTABLES.get(architecture);
  if (!executable) throw new ContainerError(`Slipway has no sandbox for an engine on "${architecture}"`);
  const archive = pack();
  archive.entry({ name: SANDBOX_PROGRAM.slice(1), mode: 0o555 }, executable);
  archive.finalize();
  const query = { fromSrc: "-", repo: SANDBOX_IMAGE };
  const reply = await engine.change({ method: "POST", path: "/images/create", query, file: await buffer(archive) });
  if (reply.status >= 300) throw refusedBy(reply);
}

/** The program's argument for one route. */
export function routeArgument({ port, containerPort }: Route, address: string): string {
  return `${port}:${address}:${containerPort}`;
}
