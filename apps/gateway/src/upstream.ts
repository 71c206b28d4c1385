import { randomUUID } from "node:crypto";
import { Agent, request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { AwsError, serviceUnavailable, type WireRequest, type WireResponse } from "@slipway/aws-protocol";
import { headOf, type RequestHead } from "@slipway/service";
import { otherServiceError } from "./other-services.ts";

const MOST_BUFFERED_BYTES = 16 * 1024 * 1024;
const BUFFERED_ANSWER_WITHIN_MS = 30_000;
/** Below any server's own limit, since a call on a connection that has just been closed is not sent again. */
const KEEP_IDLE_MS = 1_000;
const CONNECTION_HEADERS = ["connection", "keep-alive", "upgrade", "http2-settings", "te", "proxy-connection"];

/** Another emulator, which answers the services that Slipway does not. */
export class Upstream {
  readonly #url: string;
  readonly #agent = new Agent({ keepAlive: true, timeout: KEEP_IDLE_MS });
  /** Marks what this gateway sends, so that it knows a request that comes back. */
  readonly #via = `1.1 slipway-${randomUUID()}`;

  constructor(url: string) {
    this.#url = url;
  }

  /** Streams both ways. The path and `Host` stay as they came, since signatures and returned URLs hold them. */
  relay(request: IncomingMessage, response: ServerResponse): void {
    const head = headOf(request);
    if (head.headers.via?.includes(this.#via)) {
      const error = new AwsError("UpstreamLoop", `The upstream at ${this.#url} leads back to this Slipway.`);
      reply(response, otherServiceError(head, error));
      return;
    }
    const headers = [...without(request.rawHeaders, CONNECTION_HEADERS), "via", this.#via];
    const call = httpRequest(this.#url, { agent: this.#agent, method: head.method, path: head.url, headers });
    call.on("response", (answer) => {
      const passed = without(answer.rawHeaders, [...CONNECTION_HEADERS, "transfer-encoding"]);
      // A page in a bucket would otherwise share Slipway's origin, and could submit jobs.
      response.writeHead(answer.statusCode ?? 502, [...passed, "content-security-policy", "sandbox"]);
      pipeline(answer, response, () => {});
    });
    call.on("error", (cause) => response.headersSent || reply(response, this.#notAnswering(head, cause)));
    // A client may not read an early answer until it has sent everything.
    call.on("close", () => request.unpipe(call).resume());
    response.on("close", () => (response.writableFinished && call.writableEnded) || call.destroy());
    request.pipe(call);
  }

  /** For the calls that Slipway's own services make, whose answers are text. */
  async call(request: WireRequest): Promise<WireResponse> {
    const { method, url: path, body } = request;
    const given = Object.entries(request.headers).filter(([, value]) => value !== undefined);
    const headers = { ...Object.fromEntries(given), "content-length": body.length, via: this.#via };
    const signal = AbortSignal.timeout(BUFFERED_ANSWER_WITHIN_MS);
    try {
      const answer = await new Promise<IncomingMessage>((resolve, reject) => {
        httpRequest(this.#url, { agent: this.#agent, method, path, headers, signal }, resolve)
          .on("error", reject)
          .end(body);
      });
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of answer) {
        bytes += chunk.length;
        if (bytes > MOST_BUFFERED_BYTES) {
          const message = `The upstream's answer is over the limit of ${MOST_BUFFERED_BYTES} bytes.`;
          return otherServiceError(request, new AwsError("EntityTooLarge", message));
        }
        chunks.push(chunk);
      }
      return {
        status: answer.statusCode ?? 502,
        headers: Object.fromEntries(Object.entries(answer.headers).map(([name, value]) => [name, String(value)])),
        body: new TextDecoder().decode(Buffer.concat(chunks)),
      };
    } catch (cause) {
      return this.#notAnswering(request, cause);
    }
  }

  #notAnswering(request: RequestHead, cause: unknown): WireResponse {
    return otherServiceError(request, serviceUnavailable(`The upstream is not answering at ${this.#url}.`, cause));
  }
}

export function reply(response: ServerResponse, { status, headers, body }: WireResponse): void {
  response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
}

/** Node's raw headers alternate names and values. */
function without(rawHeaders: string[], names: string[]): string[] {
  return rawHeaders.filter((_, index) => !names.includes(rawHeaders[index - (index % 2)]?.toLowerCase() ?? ""));
}
