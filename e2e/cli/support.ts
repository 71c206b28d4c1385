import { launch, SLIPWAY } from "../support/process.ts";

/** Starts the command, pointed at a Slipway. */
export const launchCommand = ({ url }, args, env = {}) =>
  launch([...SLIPWAY, ...args], { env: { SLIPWAY_ENDPOINT: url, ...env } });

export const command = (slipway, ...args) => launchCommand(slipway, args).exited;

/** Calls a route under `/_slipway/`, and gives the answer with its status as `code`. */
export async function admin({ url }, method, path, input) {
  const response = await fetch(`${url}/_slipway/${path}`, { method, body: input && JSON.stringify(input) });
  return { code: response.status, ...(await response.json()) };
}

/** What `why` says of a job, as "cause: clause", with ids left out. */
export async function whyOf(slipway, job) {
  const { cause, sentence } = await admin(slipway, "GET", `batch/why/${encodeURIComponent(job)}`);
  return `${cause}: ${sentence.replace(/ \([\w-]{36}(:\d+)?\)/g, "").replace(/^\S+ /, "")}`;
}
