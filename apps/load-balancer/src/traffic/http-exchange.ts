import { type ClientRequest, request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Duplex } from "node:stream";
import type { Backend } from "./backend.ts";
import { partsOf } from "./conditions.ts";
import { hasBody, headersForClient, headersForTarget } from "./headers.ts";
import type { Meter } from "./meter.ts";
import { type Answer, fixedResponse, redirect, sendAnswer, statusPage } from "./own-answers.ts";
import type { Router } from "./routing.ts";
import { type Choice, chooseBackend } from "./stickiness.ts";
import { splice } from "./tcp-connection.ts";

export const MOST_HEADER_BYTES = 64 * 1024;
const IDEMPOTENT_METHODS = new Set(["GET", "HEAD", "OPTIONS", "PUT", "DELETE"]);

const classOf = (status: number) => `${Math.floor(status / 100)}XX`;

/** One request and its answer. Bodies are piped, so a slow side holds up the other and nothing piles up in memory. */
export class HttpExchange {
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #router: Router;
  readonly #meter: Meter;
  readonly #isWebSocket: boolean;
  readonly #beganAt = performance.now();
  #choice: Choice | undefined;
  #call: ClientRequest | undefined;

  constructor(response: ServerResponse, router: Router, meter: Meter, isWebSocket: boolean) {
    this.#request = response.req;
    this.#response = response;
    this.#router = router;
    this.#meter = meter;
    this.#isWebSocket = isWebSocket;
  }

  run(): void {
    const route = this.#router.routeOf(this.#request);
    const { FixedResponseConfig, RedirectConfig } = route.action;
    if (FixedResponseConfig) {
      this.#count("HTTP_Fixed_Response_Count");
      sendAnswer(this.#response, fixedResponse(FixedResponseConfig), this.#router);
    } else if (RedirectConfig) {
      this.#count("HTTP_Redirect_Count");
      this.#answer(redirect(RedirectConfig, partsOf(this.#request), this.#router));
    } else {
      this.#choice = chooseBackend(route, this.#request);
      if (this.#choice.backend) this.#forward(this.#choice.backend);
      else this.#fail(503);
    }
  }

  #forward(backend: Backend): void {
    const response = this.#response;
    this.#count("RequestCount");
    backend.carry(response);
    // The client's connection has been idle for as long as the balancer allows.
    response.on("timeout", () => this.#fail(504));
    response.on("close", () => {
      if (!response.writableFinished || !this.#request.complete) this.#hangUp();
    });
    this.#send(backend);
  }

  #send(backend: Backend): void {
    const request = this.#request;
    const { method = "GET", url: path } = request;
    const { endpoint, agent } = backend;
    if (!endpoint) {
      this.#fail(504);
      return;
    }
    const headers = headersForTarget(request, this.#router, this.#isWebSocket);
    const send = this.#choice?.pool?.group.protocol === "HTTPS" ? httpsRequest : httpRequest;
    const call = send({ ...endpoint, agent, method, path, headers, maxHeaderSize: MOST_HEADER_BYTES });
    this.#call = call;
    call.on("response", (answer) => this.#relay(answer));
    if (this.#isWebSocket) call.on("upgrade", (answer, socket, early) => this.#join(answer, socket, early));
    // A target that switches protocols unasked closes the call with no error.
    else call.on("upgrade", (_answer, socket) => this.#fail(502, socket));
    call.on("error", () => {
      if (this.#call !== call || this.#response.writableEnded) return;
      // The target may have closed an idle connection just as it was taken.
      const isRepeatable = call.reusedSocket && IDEMPOTENT_METHODS.has(method) && !hasBody(request);
      if (isRepeatable && !this.#response.headersSent) this.#send(backend);
      else this.#fail(502);
    });
    if (hasBody(request)) request.pipe(call);
    else call.end();
  }

  #relay(answer: IncomingMessage): void {
    const response = this.#response;
    const { statusCode = 0, statusMessage, rawHeaders } = answer;
    try {
      const headers = headersForClient(rawHeaders, this.#router, this.#choice?.cookiesFor(answer));
      response.writeHead(statusCode, statusMessage, headers);
    } catch {
      // Node reads some heads that it will not write.
      response.statusMessage = "";
      this.#fail(502);
      return;
    }
    this.#count(`HTTPCode_Target_${classOf(statusCode)}_Count`);
    this.#count("TargetResponseTime", (performance.now() - this.#beganAt) / 1000);
    // A stream's first bytes may be long in coming.
    if (answer.readableLength === 0 && answer.headers["content-length"] === undefined) response.flushHeaders();
    answer.on("error", () => response.destroy()).pipe(response);
  }

  #join(answer: IncomingMessage, target: Duplex, early: Buffer): void {
    const { socket: client } = this.#request;
    const cookies = this.#choice?.cookiesFor(answer);
    const headers = [...headersForClient(answer.rawHeaders, this.#router, cookies), "Connection", "Upgrade"];
    this.#response.writeHead(101, [...headers, "Upgrade", "websocket"]).flushHeaders();
    if (early.length > 0) target.unshift(early);
    splice(client, target);
  }

  #hangUp(): void {
    const call = this.#call;
    this.#call = undefined;
    call?.destroy();
  }

  #fail(status: number, target?: Duplex): void {
    target?.destroy();
    this.#hangUp();
    if (this.#response.headersSent) {
      this.#response.destroy();
      return;
    }
    // A client may not read an early answer until it has sent everything.
    this.#request.unpipe().resume();
    this.#count(`HTTPCode_ELB_${status}_Count`);
    this.#answer(statusPage(status));
  }

  #answer(answer: Answer): void {
    this.#count(`HTTPCode_ELB_${classOf(answer.status)}_Count`);
    sendAnswer(this.#response, answer, this.#router);
  }

  #count(name: string, amount = 1): void {
    this.#meter.add(this.#router.balancer.arn, this.#choice?.pool?.group.arn, name, amount);
  }
}
