import { z } from "zod";
import { AwsError } from "./errors.ts";
import type { ServiceModel } from "./model.ts";
import { writeForm } from "./query/form.ts";
import { authorizationFor, type Scope } from "./scope.ts";
import type { AwsService, OperationTable } from "./service.ts";
import { AMZ_JSON, type Endpoint, type WireResponse } from "./wire.ts";

export type Client<Operations extends OperationTable<Operations>> = <Name extends keyof Operations & string>(
  scope: Scope,
  name: Name,
  input: Operations[Name]["input"],
) => Promise<Operations[Name]["output"]>;

const errorBody = z.object({ __type: z.string(), message: z.string().optional(), Message: z.string().optional() });

/** How one Slipway service calls another's public API. It never retries: the caller knows what is safe. */
export function createClient<Operations extends OperationTable<Operations>>(
  { model, signingName }: AwsService<Operations, unknown>,
  endpoint: Endpoint,
): Client<Operations> {
  return async (scope, name, input) => {
    const response = await endpoint({
      method: "POST",
      url: model.operations[name]?.path ?? "/",
      headers: {
        authorization: authorizationFor(scope, signingName),
        "content-type": contentTypeOf(model),
        ...(model.targetPrefix && { "x-amz-target": `${model.targetPrefix}.${name}` }),
      },
      body: Buffer.from(model.query ? writeForm(model, name, input) : JSON.stringify(input)),
    });
    const answer = model.query
      ? (await import("./query/read-xml.ts")).readXmlResponse(model, name, response)
      : readJsonResponse(response);
    if (answer instanceof AwsError) throw answer;
    if (answer !== undefined) return answer;
    const status = response.status < 400 ? 502 : response.status;
    const message = `The answer of ${signingName} to ${name} (HTTP ${response.status}) is not in AWS's format.`;
    throw new AwsError("UnreadableResponse", message, { status });
  };
}

function contentTypeOf({ query, targetPrefix, jsonVersion }: ServiceModel): string {
  if (query) return "application/x-www-form-urlencoded; charset=utf-8";
  if (jsonVersion) return `application/x-amz-json-${jsonVersion}`;
  return targetPrefix ? AMZ_JSON : "application/json";
}

function readJsonResponse({ status, body }: WireResponse): unknown {
  try {
    const json: unknown = JSON.parse(body || "{}");
    if (status === 200) return json;
    const { __type: type, message, Message } = errorBody.parse(json);
    // Other servers may put a namespace before the code.
    return new AwsError(type.slice(type.indexOf("#") + 1), message ?? Message ?? "", { status });
  } catch {
    return undefined;
  }
}
