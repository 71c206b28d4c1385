import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import {
  AwsError,
  type Endpoint,
  errorResponse,
  guessProtocol,
  serviceUnavailable,
  type WireResponse,
} from "@slipway/aws-protocol";

const ANSWER_WITHIN_MS = 30_000;
const MOST_ANSWER_BYTES = 16 * 1024 * 1024;

export const notAnswering = (name: string, url: string, cause: unknown) =>
  serviceUnavailable(`Slipway's ${name} service is not answering at ${url}.`, cause);

/** Calls Slipway over HTTP. A call is sent once: if it fails, it may still have taken effect. */
export function remoteEndpoint(name: string, url: string): Endpoint {
  const agent = new Agent({ keepAlive: true, timeout: ANSWER_WITHIN_MS });
  const { hostname, port } = new URL(url);
  const host = hostname.replace(/^\[|\]$/g, "");
  return async (request) => {
    const { method, url: path, headers, body } = request;
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const call = httpRequest({ host, port, agent, method, path, headers }, resolve);
        call.on("timeout", () => call.destroy(new Error("timed out")));
        call.on("error", reject).setHeader("content-length", body.length).end(body);
      });
      return await readAnswer(response);
    } catch (cause) {
      return errorResponse(guessProtocol(request), cause instanceof AwsError ? cause : notAnswering(name, url, cause));
    }
  };
}

async function readAnswer(response: IncomingMessage): Promise<WireResponse> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MOST_ANSWER_BYTES) {
      throw new AwsError("EntityTooLarge", `The answer is over the limit of ${MOST_ANSWER_BYTES} bytes.`);
    }
    chunks.push(chunk);
  }
  return {
    status: response.statusCode ?? 502,
    headers: Object.fromEntries(Object.entries(response.headers).map(([header, value]) => [header, String(value)])),
    body: new TextDecoder().decode(Buffer.concat(chunks)),
  };
}
