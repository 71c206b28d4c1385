import { once } from "node:events";
import { get as httpGet, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";
import { connect } from "node:net";
import type { HealthCheck, Target } from "@slipway/balancer-state";
import { codeRanges } from "../requests/health-check.ts";
import type { Endpoint } from "./locate.ts";

export type Failure = NonNullable<Target["failure"]>;

const timedOut = (detail: string): Failure => ({ reason: "Target.Timeout", description: "Request timed out", detail });

/** Runs one health check, and gives why it failed. `named` is the target as the user knows it. */
export async function probe(
  check: HealthCheck,
  endpoint: Endpoint | undefined,
  named: Endpoint,
  stopped: AbortSignal,
): Promise<Failure | undefined> {
  const { protocol, path, successCodes = "", timeoutSeconds } = check;
  const subject = `the check of ${path ? `${path} on ` : ""}port ${named.port}`;
  if (!endpoint) return timedOut(`${subject} finds no task that can be reached at ${named.host}`);
  const socket = protocol === "TCP" ? connect(endpoint) : undefined;
  const headers = { host: `${named.host}:${named.port}`, "user-agent": "ELB-HealthChecker/2.0" };
  const get = protocol === "HTTPS" ? httpsGet : httpGet;
  const call = socket ?? get({ ...endpoint, path, headers, agent: false, rejectUnauthorized: false });
  const givingUp = new AbortController();
  const { signal } = givingUp;
  const abort = () => givingUp.abort();
  const timer = setTimeout(abort, timeoutSeconds * 1000);
  stopped.addEventListener("abort", abort);
  call.on("error", () => {});
  try {
    const [answer]: (IncomingMessage | undefined)[] = await once(call, socket ? "connect" : "response", { signal });
    if (!answer) return undefined;
    // Read to its end, or the target would log a broken connection at each check.
    await once(answer.on("error", () => {}).resume(), "end", { signal });
    const { statusCode: code = 0 } = answer;
    if (codeRanges(successCodes).some(({ least, most }) => code >= least && code <= most)) return undefined;
    const description = `Health checks failed with these codes: [${code}]`;
    return {
      reason: "Target.ResponseCodeMismatch",
      description,
      detail: `${subject} gets ${code}, not ${successCodes}`,
    };
  } catch (error) {
    if (signal.aborted) return timedOut(`${subject} gets no answer within ${timeoutSeconds} s`);
    const isRefused = error instanceof Error && "code" in error && error.code === "ECONNREFUSED";
    const detail = `${subject} ${isRefused ? "finds nothing listening" : "gets a broken answer, or none"}`;
    return { reason: "Target.FailedHealthChecks", description: "Health checks failed", detail };
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener("abort", abort);
    call.destroy();
  }
}
