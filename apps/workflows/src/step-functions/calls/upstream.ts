// Lambda and DynamoDB, which only an upstream can provide. Neither needs a model: their members are spelt `LikeThis`.
import { toUSVString } from "node:util";
import { AwsError, authorizationFor, jsonContentType, parseJson, type WireRequest } from "@slipway/aws-protocol";
import { isObject, type Json, type JsonObject } from "../language/json.ts";
import { type Connection, TaskFailure } from "./connection.ts";
import type { Runner } from "./integrations.ts";
import { UnfitParameters } from "./members.ts";

async function post(
  connection: Connection,
  signingName: string,
  url: string,
  headers: WireRequest["headers"],
  body: Json,
) {
  const authorization = authorizationFor(connection.scope, signingName);
  const request = {
    method: "POST",
    url,
    headers: { ...headers, authorization },
    body: Buffer.from(JSON.stringify(body)),
  };
  const response = await connection.endpoint(request);
  const json = parseJson(response.body) as Json | undefined;
  if (response.status < 300) return { ...response, json: json ?? (response.body || null) };
  const { __type, message, Message = message ?? response.body }: JsonObject = isObject(json) ? json : {};
  const type = response.headers["x-amzn-errortype"] ?? String(__type ?? "ServiceException");
  throw new AwsError(type.replace(/^.*#|:.*$/g, ""), String(Message), { status: response.status });
}

async function invoke(connection: Connection, parameters: Json) {
  const {
    FunctionName,
    Qualifier,
    InvocationType = "RequestResponse",
    Payload = {},
  }: JsonObject = isObject(parameters) ? parameters : {};
  if (typeof FunctionName !== "string")
    throw new UnfitParameters("The field 'FunctionName' is required but was missing");
  if (InvocationType !== "RequestResponse" && InvocationType !== "Event" && InvocationType !== "DryRun") {
    throw new UnfitParameters("The value of the field 'InvocationType' is not valid");
  }
  const query = typeof Qualifier === "string" ? `?${new URLSearchParams({ Qualifier })}` : "";
  const url = `/2015-03-31/functions/${encodeURIComponent(toUSVString(FunctionName))}/invocations${query}`;
  const headers = { "content-type": "application/json", "x-amz-invocation-type": InvocationType };
  const response = await post(connection, "lambda", url, headers, Payload);
  if (!response.headers["x-amz-function-error"]) return response;
  const errorType = isObject(response.json) ? response.json.errorType : undefined;
  throw new TaskFailure(typeof errorType === "string" ? errorType : "Lambda.Unknown", response.body);
}

/** For a `Resource` that is a function's own ARN. */
export const lambdaFunction = (FunctionName: string): Runner => ({
  start: async ({ connection, parameters }) => ({
    result: (await invoke(connection, { FunctionName, Payload: parameters })).json,
  }),
});

export const lambda: Runner = {
  async start({ connection, parameters }) {
    const { json: Payload, status: StatusCode, headers } = await invoke(connection, parameters);
    const ExecutedVersion = headers["x-amz-executed-version"] ?? "$LATEST";
    return { result: { ExecutedVersion, Payload, ...connection.metadata(), StatusCode } };
  },
};

export const dynamoDb = (operation: string, isSdk: boolean): Runner => ({
  async start({ connection, parameters }) {
    const headers = { "content-type": jsonContentType("1.0"), "x-amz-target": `DynamoDB_20120810.${operation}` };
    const { json } = await post(connection, "dynamodb", "/", headers, parameters);
    return { result: isSdk || !isObject(json) ? json : { ...json, ...connection.metadata() } };
  },
});
