import { once } from "node:events";
import { connect } from "node:net";
import { urlToHttpOptions } from "node:url";
import type { Health } from "@slipway/service";

const CONNECT_WITHIN_MS = 1_000;

/** It only connects: emulators share no route for health, and the upstream may lead back here. */
export async function upstreamHealth(url: string): Promise<Health["upstream"]> {
  const { hostname, port } = urlToHttpOptions(new URL(url));
  const socket = connect({ host: hostname ?? undefined, port: Number(port ?? 80) });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_WITHIN_MS) });
    return { url, available: true };
  } catch (error) {
    const { name, code } = error as NodeJS.ErrnoException;
    return { url, available: false, detail: name === "AbortError" ? "ETIMEDOUT" : code };
  } finally {
    socket.destroy();
  }
}
