import { once } from "node:events";
import { connect, type NetConnectOpts } from "node:net";
import { hasCode } from "./errors.ts";

export async function isListening(address: NetConnectOpts): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    // A full backlog: the listener is suspended or busy, but alive.
    if (hasCode(error, "EAGAIN")) return true;
    if (hasCode(error, "ECONNREFUSED", "ECONNRESET", "ENOENT", "ENOTSOCK")) return false;
    throw error;
  } finally {
    socket.destroy();
  }
}
