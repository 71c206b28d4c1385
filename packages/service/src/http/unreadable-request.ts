import { maxHeaderSize } from "node:http";
import type { Duplex } from "node:stream";
import { AwsError, errorResponse, guessProtocol } from "@slipway/aws-protocol";
import { refuseAndClose } from "./streams.ts";

/** Closing at once would reset the connection of a client that is still sending, and it would not see the answer. */
const LINGER_MS = 1_000;

interface ParserError {
  code?: string;
  /** The bytes that Node was reading, which usually hold the whole head. */
  rawPacket?: unknown;
}

/** Refuses, in AWS's format, a request that Node gave up on before any route saw it. */
export function refuseUnreadable({ code, rawPacket }: ParserError, socket: Duplex): void {
  // Node reports each later packet of the same request too.
  if (socket.writableEnded) return;
  const head = Buffer.isBuffer(rawPacket) ? rawPacket.toString("latin1") : "";
  const headerOf = (name: string) => [name, new RegExp(`^${name}:(.*)$`, "im").exec(head)?.[1]];
  const headers = Object.fromEntries(["authorization", "content-type", "x-amz-target"].map(headerOf));
  if (socket.writable) refuseAndClose(socket, errorResponse(guessProtocol({ url: "/", headers }), refusalFor(code)));
  // The rest of a request that timed out could still arrive, and must not be carried out after its refusal.
  if (code === "HPE_HEADER_OVERFLOW") setTimeout(() => socket.destroy(), LINGER_MS).unref();
  else socket.destroy();
}

function refusalFor(code: string | undefined): AwsError {
  switch (code) {
    case "HPE_HEADER_OVERFLOW": {
      const message = `The request's URL and headers are over the limit of ${maxHeaderSize} bytes.`;
      return new AwsError("RequestHeaderFieldsTooLargeException", message, { status: 431 });
    }
    case "ERR_HTTP_REQUEST_TIMEOUT":
      return new AwsError("RequestTimeoutException", "The request did not arrive in time.", { status: 408 });
    default:
      return new AwsError("SerializationException", "The request is not valid HTTP.");
  }
}
