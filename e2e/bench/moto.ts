import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ExplainedError, interrupted } from "../demo/program.ts";
import { findProgram } from "../engine/programs.ts";
import { freePort } from "../support/free-port.ts";
import { ecsCall, send } from "./http-load.ts";

export const NO_MOTO = findProgram("moto_server") ? undefined : "moto_server is not on PATH";

export interface Moto extends AsyncDisposable {
  url: string;
  /** From the spawn to its first answer to an API call. */
  startMs: number;
}

export async function startMoto(): Promise<Moto> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const spawnedAt = performance.now();
  const child = spawn("moto_server", ["-H", "127.0.0.1", "-p", String(port)], { stdio: "ignore", signal: interrupted });
  const closed = once(child, "close").catch(() => undefined);
  while (!(await send(url, ecsCall("ListClusters", {})).catch(() => undefined))) {
    if (child.exitCode !== null) throw new ExplainedError("moto_server did not start.");
    await sleep(10, undefined, { signal: interrupted });
  }
  const stop = async () => {
    child.kill();
    await closed;
  };
  return { url, startMs: performance.now() - spawnedAt, [Symbol.asyncDispose]: stop };
}
