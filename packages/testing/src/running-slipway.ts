import { clientVariables } from "@slipway/config";
import type { Fault, RunningSlipway } from "../types/index.js";

const REGION = "us-east-1";
const ANSWER_WITHIN_MS = 60_000;

/** What a test suite holds, however Slipway was started. `end` is called once. */
export function runningSlipway(url: string, end: () => Promise<void>): RunningSlipway {
  async function call<T>(method: string, path: string, input?: object): Promise<T> {
    const request = { method, body: input && JSON.stringify(input), signal: AbortSignal.timeout(ANSWER_WITHIN_MS) };
    const response = await fetch(`${url}/_slipway/${path}`, request);
    const answer = JSON.parse(await response.text());
    if (!response.ok) throw new Error(`Slipway refused: ${answer.message}`);
    return answer;
  }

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
    addFault: (fault) => call("POST", "faults", fault),
    listFaults: async () => (await call<{ faults: Fault[] }>("GET", "faults")).faults,
    clearFaults: async (id) =>
      void (await call("DELETE", id === undefined ? "faults" : `faults/${encodeURIComponent(id)}`)),
    reset: async () => void (await call("POST", "reset")),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
