import { toUSVString } from "node:util";
import { z } from "zod";
import { type Caller, WATCHERS_HEADER, writeWatchers } from "./caller.ts";
import { AwsError } from "./errors.ts";
import { writeForm } from "./form.ts";
import { type ServiceModel, structureOf } from "./model.ts";
import { unboundMembers, writeBindings } from "./rest/bindings.ts";
import { fillLabels } from "./rest/routes.ts";
import { authorizationFor, type Scope } from "./scope.ts";
import type { AwsService, OperationTable } from "./service.ts";
import { type Endpoint, jsonContentType, type WireRequest, type WireResponse } from "./wire.ts";

export type Client<Operations extends OperationTable<Operations>> = <Name extends keyof Operations & string>(
  scope: Scope,
  name: Name,
  input: Operations[Name]["input"],
  options?: Pick<Caller, "watchers">,
) => Promise<Operations[Name]["output"]>;

const errorBody = z.object({ __type: z.string(), message: z.string().optional(), Message: z.string().optional() });

/** How one Slipway service calls another's public API. It never retries: the caller knows what is safe. */
export function createClient<Operations extends OperationTable<Operations>>(
  { model, signingName }: AwsService<Operations, unknown>,
  endpoint: Endpoint,
): Client<Operations> {
  return async (scope, name, input, { watchers } = {}) => {
    const restXml = model.protocol === "rest-xml" ? await import("./rest/xml-call.ts") : undefined;
    const request = (restXml?.writeRestXmlCall ?? writeCall)(model, name, input);
    request.headers.authorization = authorizationFor(scope, signingName);
    if (watchers) request.headers[WATCHERS_HEADER] = writeWatchers(watchers);
    const response = await endpoint(request);
    const answer = await (restXml?.readRestXmlAnswer ?? readAnswer)(model, name, response);
    if (answer instanceof AwsError) throw answer;
    if (answer !== undefined) return answer;
    const status = response.status < 400 ? 502 : response.status;
    const message = `The answer of ${signingName} to ${name} (HTTP ${response.status}) is not in AWS's format.`;
    throw new AwsError("UnreadableResponse", message, { status });
  };
}

const isQuery = ({ protocol }: ServiceModel) => protocol === "query" || protocol === "ec2";

function writeCall(model: ServiceModel, name: string, input: unknown): WireRequest {
  const post = (headers: WireRequest["headers"], body: string) => ({
    method: "POST",
    url: "/",
    headers,
    body: Buffer.from(body),
  });
  if (isQuery(model)) {
    return post({ "content-type": "application/x-www-form-urlencoded; charset=utf-8" }, writeForm(model, name, input));
  }
  if (model.protocol === "json") {
    const target = `${model.targetPrefix}.${name}`;
    return post({ "content-type": jsonContentType(model.jsonVersion), "x-amz-target": target }, JSON.stringify(input));
  }
  return writeRestJsonCall(model, name, input);
}

function writeRestJsonCall(model: ServiceModel, name: string, input: unknown): WireRequest {
  const { method = "POST", path = "/", input: shapeName } = model.operations[name] ?? {};
  const structure = structureOf(model, shapeName);
  const { labels, query, headers } = writeBindings(model, structure, input);
  const url = fillLabels(path, (label) => encodeURIComponent(toUSVString(labels[label] ?? "")));
  const hasBody = method !== "GET" && method !== "DELETE";
  return {
    method,
    url: query.size > 0 ? `${url}?${query}` : url,
    headers: hasBody ? { "content-type": "application/json", ...headers } : headers,
    body: Buffer.from(hasBody ? JSON.stringify(unboundMembers(structure, input)) : ""),
  };
}

async function readAnswer(model: ServiceModel, name: string, response: WireResponse): Promise<unknown> {
  if (!isQuery(model)) return readJsonResponse(response);
  return (await import("./xml/read.ts")).readQueryResult(model, name, response);
}

function readJsonResponse({ status, body }: WireResponse): unknown {
  try {
    const json: unknown = JSON.parse(body || "{}");
    if (status >= 200 && status < 300) return json;
    const { __type: type, message, Message } = errorBody.parse(json);
    // Other servers may put a namespace before the code.
    return new AwsError(type.slice(type.indexOf("#") + 1), message ?? Message ?? "", { status });
  } catch {
    return undefined;
  }
}
