import { randomUUID } from "node:crypto";
import { authorizationFor, ecsService, jsonContentType } from "@slipway/aws-protocol";
import { Pool, request as sendRequest } from "undici";
import { ExplainedError, interrupted } from "../demo/program.ts";
import { rateAtOnce } from "./measurement.ts";

export const CONNECTIONS = 16;
const SCOPE = { account: "test", region: "us-east-1" };

/** A request as it goes on the wire. The SDK costs several times what Slipway does, and would be what is measured. */
export interface RawCall {
  /** POST, unless it says otherwise. */
  method?: "GET" | "PUT";
  path: string;
  headers: Record<string, string>;
  body: string;
}

const signedFor = (service: string) => ({
  authorization: `${authorizationFor(SCOPE, service)}, SignedHeaders=host, Signature=0`,
});

export const batchCall = (operation: string, input: object): RawCall => ({
  path: `/v1/${operation.toLowerCase()}`,
  headers: { ...signedFor("batch"), "content-type": "application/json" },
  body: JSON.stringify(input),
});

export const ecsCall = (operation: string, input: object): RawCall => ({
  path: "/",
  headers: {
    ...signedFor("ecs"),
    "content-type": jsonContentType(),
    "x-amz-target": `${ecsService.model.targetPrefix}.${operation}`,
  },
  body: JSON.stringify(input),
});

export const sqsCall = (operation: string, input: object): RawCall => ({
  path: "/",
  headers: { ...signedFor("sqs"), "content-type": jsonContentType("1.0"), "x-amz-target": `AmazonSQS.${operation}` },
  body: JSON.stringify(input),
});

export const s3Call = (method: "GET" | "PUT", path: string, body = "", headers = {}): RawCall => ({
  method,
  path,
  headers: { ...signedFor("s3"), "content-type": "application/octet-stream", ...headers },
  body,
});

export async function send(url: string, { method, path, headers, body }: RawCall): Promise<string> {
  const response = await sendRequest(url + path, { method: method ?? "POST", headers, body, signal: interrupted });
  const text = await response.body.text();
  if (response.statusCode !== 200) throw new ExplainedError(`${url}${path} answered ${response.statusCode}: ${text}`);
  return text;
}

/** Sends a call `amount` times, and gives the answers a second. Any failure ends the benchmark. */
export async function rateOf(url: string, call: RawCall | (() => RawCall), amount: number): Promise<number> {
  const pool = new Pool(url, { connections: CONNECTIONS });
  // As an SDK does, since SubmitJob works from it.
  const request = (next = typeof call === "function" ? call() : call) => ({
    ...next,
    method: next.method ?? "POST",
    headers: { ...next.headers, "amz-sdk-invocation-id": randomUUID() },
  });
  // Not `pool.request`, whose stream for each body would take a large share of two cores.
  const sendOne = () =>
    new Promise<void>((resolve, reject) =>
      pool.dispatch(request(), {
        onRequestStart: () => interrupted.throwIfAborted(),
        onResponseStart: (_, status) => status === 200 || reject(new ExplainedError(`${url} answered ${status}.`)),
        onResponseEnd: () => resolve(),
        onResponseError: (_, error) => reject(error),
      }),
    );
  return await rateAtOnce(CONNECTIONS, amount, sendOne).finally(() => pool.destroy());
}
