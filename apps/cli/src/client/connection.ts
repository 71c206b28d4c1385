import {
  AwsError,
  authorizationFor,
  batchService,
  callingAs,
  createClient,
  type Endpoint,
  ecsService,
  logsService,
  parseJson,
  type Scope,
} from "@slipway/aws-protocol";
import { z } from "zod";
import { CommandError, EXIT } from "../command-error.ts";

const ANSWER_WITHIN_MS = 60_000;
/** Health answers sooner than this even when Redis does not. */
const HEALTH_WITHIN_MS = 10_000;
const errorSchema = z.object({ __type: z.string(), message: z.string() });

/** A running Slipway, as one account and region sees it. */
export class Connection {
  readonly url: string;
  readonly scope: Scope;
  readonly batch;
  readonly ecs;
  readonly logs;

  constructor(url: string, scope: Scope) {
    this.url = url;
    this.scope = scope;
    this.batch = createClient(batchService, this.send);
    this.ecs = createClient(ecsService, this.send);
    this.logs = createClient(logsService, this.send);
  }

  /** Calls a route under `/_slipway/`. An answer that fits the schema is given whatever its status. */
  async admin<T>(method: string, path: string, schema: z.ZodType<T>, input?: unknown): Promise<T> {
    const headers = { authorization: authorizationFor(this.scope, "batch"), "content-type": "application/json" };
    const body = Buffer.from(input === undefined ? "" : JSON.stringify(input));
    const response = await this.send({ method, url: `/_slipway/${path}`, headers, body });
    const json = parseJson(response.body);
    const refusal = errorSchema.safeParse(json).data;
    if (refusal) throw new AwsError(refusal.__type, refusal.message, { status: response.status });
    const answer = schema.safeParse(json);
    if (!answer.success) throw this.notSlipway(response.status);
    return answer.data;
  }

  /** Lets through only JSON, and of the errors only those in AWS's format. */
  private readonly send: Endpoint = callingAs("cli", async ({ method, url, headers, body }) => {
    const request = {
      method,
      headers: Object.entries(headers).map(([name, value = ""]): [string, string] => [name, value]),
      body: body.length > 0 ? body.toString() : undefined,
      redirect: "manual" as const,
      signal: AbortSignal.timeout(url.endsWith("/health") ? HEALTH_WITHIN_MS : ANSWER_WITHIN_MS),
    };
    const answer = await fetch(this.url + url, request)
      .then(async (response) => ({ status: response.status, headers: {}, body: await response.text() }))
      .catch(() => {
        const message = `Slipway is not answering at ${this.url}. Start it, or give its address with --endpoint.`;
        throw new CommandError(message, EXIT.unreachable);
      });
    const schema = answer.status === 200 || url.startsWith("/_slipway/") ? z.object({}) : errorSchema;
    if (!schema.safeParse(parseJson(answer.body)).success) throw this.notSlipway(answer.status);
    return answer;
  });

  private notSlipway(status: number): CommandError {
    const message = `What answers at ${this.url} is not this version of Slipway (HTTP ${status}). Check --endpoint.`;
    return new CommandError(message, EXIT.unreachable);
  }
}

/** Dots alone, or nothing, would lead to another route. In quotes they are a name that nothing has. */
export const pathSegment = (text: string) => encodeURIComponent(/^\.*$/.test(text) ? `"${text}"` : text);
