import { AwsError } from "@slipway/aws-protocol";
import { Connection } from "../client/connection.ts";
import type { Health } from "../client/health.ts";
import { BATCH_LOG_GROUP, describeJob, hasEnded } from "../client/jobs.ts";
import { askWhy } from "../client/why.ts";
import { poll } from "../follow/poll.ts";
import { submit } from "../run/submit.ts";
import { type Check, engineCheck } from "./check.ts";

/** Keeps the probe's queue and jobs out of the user's listings. */
const PROBE_SCOPE = { account: "999999999999", region: "us-east-1" };
const PROBE_WITHIN_MS = 60_000;
const UNREACHABLE = 9;
const PROBE = `command -v wget >/dev/null || exit 127; echo "$AWS_ENDPOINT_URL"; timeout 10 wget -q -O /dev/null "$AWS_ENDPOINT_URL/_slipway/health" || exit ${UNREACHABLE}`;

export async function checkWhileServing(url: string, health: Health, image: string): Promise<Check[]> {
  const { status, redis, runtime, upstream } = health;
  const checks = [serverCheck(url, health)];
  if (redis?.available) checks.push({ name: "redis", result: "ok", detail: "It answers." });
  else if (redis?.detail) checks.push({ name: "data", result: "problem", detail: redis.detail });
  else if (redis) {
    const remedy =
      "If you gave --redis-url, start that Redis. Slipway restarts its own, and its log says if it cannot.";
    checks.push({ name: "redis", result: "problem", detail: "It is not answering.", remedy });
  }
  if (runtime) checks.push(engineCheck(runtime.available, runtime.detail));
  if (upstream) checks.push(upstreamCheck(upstream));
  const skipped = (detail: string): Check[] => [...checks, { name: "reach", result: "skipped", detail }];
  if (status !== "ok" || !runtime?.available) return skipped("It needs a Slipway that can run a job.");
  if (runtime.name === "process") return skipped("Jobs run on this machine, not in containers.");
  const reach = await checkReach(new Connection(url, PROBE_SCOPE), image).catch((error) => {
    if (!(error instanceof AwsError)) throw error;
    return unchecked(error.message);
  });
  return [...checks, reach];
}

function serverCheck(url: string, { status, services = {} }: Health): Check {
  if (status === "ok") return { name: "server", result: "ok", detail: `Slipway is ready at ${url}.` };
  const unready = Object.entries(services).flatMap(([name, state]) => (state === "ok" ? [] : `${name} is ${state}`));
  const detail = `Slipway is ${status} at ${url}${unready.length > 0 ? `: ${unready.join(", ")}` : ""}.`;
  const remedy = status === "starting" ? "Wait, and try again." : "Start what is missing. Slipway's log says more.";
  return { name: "server", result: "problem", detail, remedy };
}

function upstreamCheck({ url, available, detail }: NonNullable<Health["upstream"]>): Check {
  if (available) return { name: "upstream", result: "ok", detail: `It accepts connections at ${url}.` };
  const remedy = "Start the other emulator, or start Slipway without --upstream.";
  return { name: "upstream", result: "problem", detail: `It is not answering at ${url}: ${detail}.`, remedy };
}

function unchecked(reason: string): Check {
  const remedy = "Give --image one that the engine has, with sh, timeout and wget in it.";
  return { name: "reach", result: "warning", detail: `It could not be checked. ${reason}`, remedy };
}

/** Runs a job that calls Slipway as a user's job would. */
async function checkReach(slipway: Connection, image: string): Promise<Check> {
  const jobId = await submit(slipway, { image, command: ["sh", "-c", PROBE], name: "doctor", vcpus: 1, memory: 64 });
  const deadlineMs = performance.now() + PROBE_WITHIN_MS;
  await poll(async () =>
    hasEnded(await describeJob(slipway, jobId)) || performance.now() > deadlineMs ? "done" : "idle",
  );
  const [job, { sentence }] = await Promise.all([describeJob(slipway, jobId), askWhy(slipway, jobId)]);
  if (!hasEnded(job)) await slipway.batch(slipway.scope, "TerminateJob", { jobId, reason: "It took too long" });
  const { exitCode, logStreamName = "" } = job.container ?? {};
  if (job.status !== "SUCCEEDED" && exitCode !== UNREACHABLE) return unchecked(sentence);

  const request = { logGroupName: BATCH_LOG_GROUP, logStreamName, startFromHead: true };
  const { events = [] } = await slipway.logs(slipway.scope, "GetLogEvents", request);
  const [address, ...complaints] = events.map(({ message = "" }) => message.trim());
  if (exitCode === 0) return { name: "reach", result: "ok", detail: `A container reached Slipway at ${address}.` };
  return {
    name: "reach",
    result: "problem",
    detail: address
      ? `A container could not reach Slipway at ${address}. ${complaints.join(" ")}`.trim()
      : "Containers are given no AWS_ENDPOINT_URL.",
    remedy:
      "Only jobs that call AWS need this. Let the engine's bridge through the firewall to that port, or start Slipway with --container-endpoint URL.",
  };
}
