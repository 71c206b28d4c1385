import { clientVariables } from "@slipway/config";
import type { Fault, RunningSlipway } from "../types/index.js";

const REGION = "us-east-1";
const ANSWER_WITHIN_MS = 60_000;

async function callAdmin<T>(url: string, method: string, path: string, input?: object): Promise<T> {
  const request = { method, body: input && JSON.stringify(input), signal: AbortSignal.timeout(ANSWER_WITHIN_MS) };
  const response = await fetch(`${url}/_slipway/${path}`, request);
  const answer = JSON.parse(await response.text());
  if (!response.ok) throw new Error(`Slipway refused: ${answer.message}`);
  return answer;
}

/** What a test suite holds, however Slipway was started. `end` is called once. */
export function runningSlipway(url: string, end: () => Promise<void>): RunningSlipway {
  let ending: Promise<void> | undefined;
  const stop = () => {
    ending ??= end();
    return ending;
  };
  return {
    url,
    // A client writes to the credentials that it is given, so each gets its own.
    get clientConfig() {
      return { endpoint: url, region: REGION, credentials: { accessKeyId: "test", secretAccessKey: "test" } };
    },
    env: clientVariables(url, REGION, "test"),
    addFault: (fault) => callAdmin(url, "POST", "faults", fault),
    listFaults: async () => (await callAdmin<{ faults: Fault[] }>(url, "GET", "faults")).faults,
    clearFaults: async (id) =>
      void (await callAdmin(url, "DELETE", id === undefined ? "faults" : `faults/${encodeURIComponent(id)}`)),
    reset: async () => void (await callAdmin(url, "POST", "reset")),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
