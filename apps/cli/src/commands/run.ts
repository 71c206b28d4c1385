import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Batch } from "@slipway/aws-protocol";
import { Command, InvalidArgumentError } from "commander";
import { asClient, type ClientFlags, wholeNumber } from "../client/client-command.ts";
import type { Connection } from "../client/connection.ts";
import { readHealth } from "../client/health.ts";
import { describeJob } from "../client/jobs.ts";
import { checkPassedWhole, NO_EXIT_CODE } from "../client/passed-command.ts";
import { askWhy } from "../client/why.ts";
import { CommandError } from "../command-error.ts";
import { arrayProgress } from "../run/progress.ts";
import { RUN_QUEUE, type RunRequest, submit } from "../run/submit.ts";
import { failureCodeOf, watchJob } from "../run/watch-job.ts";
import { StatusLine } from "../terminal/status-line.ts";
import { print, toJson } from "../terminal/text.ts";

type RunFlags = Omit<RunRequest, "image" | "command"> & { detach?: boolean };
type Interruption = "SIGINT" | "SIGTERM" | "SIGHUP" | "SIGPIPE";

/** A container has 30 s to obey its stop signal, which is too long to hold a terminal. */
const LAST_LINES_WITHIN_MS = 2_000;
const GIVE_UP_AFTER_MS = 10_000;

const NOTES = `
It exits with the job's code, or that of an array's first failed child, and with ${NO_EXIT_CODE} if there is none.
Ctrl-C terminates the job.

Examples:
  slipway run busybox -- sh -c 'echo hello; exit 7'
  slipway run busybox --array 100 -- sh -c 'echo $AWS_BATCH_JOB_ARRAY_INDEX'`;

export function runCommand(): Command {
  const command = new Command("run")
    .summary("run a job, print its output and exit with its code")
    .description("run a Batch job and print its output, making a queue and a job definition if need be")
    .usage("[options] <image> [-- <command>...]")
    .argument("<image>", "the container image")
    .argument("[command...]", "by default the image's own")
    .option("-e, --env <NAME[=VALUE]>", "set a variable, or pass one of yours on; repeatable", addVariable)
    .option("--array <SIZE>", "run an array, and show its progress in place of its output", wholeNumber(2, 10_000))
    .option("--vcpus <COUNT>", "vCPUs that it takes from its queue", wholeNumber(1, 1_024), 1)
    .option("--memory <MIB>", "its memory limit", wholeNumber(4, 100_000_000), 2_048)
    .option("--attempts <COUNT>", "how often to try", wholeNumber(1, 10))
    .option("--timeout <SECONDS>", "stop an attempt after this long", wholeNumber(60, 100_000_000))
    .option("--depends-on <JOB>", "wait for this job; repeatable", (job, jobs: string[] = []) => [...jobs, job])
    .option("--role <ARN>", "the job's role, against which its calls are checked")
    .option("--name <NAME>", "the job's name, by default the image's")
    .option("--queue <NAME>", `a queue of yours, in place of ${RUN_QUEUE}`)
    .option("-d, --detach", "print the job's id, and leave")
    .addHelpText("after", NOTES);
  return asClient<RunFlags>(command, run, NO_EXIT_CODE);
}

function addVariable(text: string, earlier: Batch.KeyValuePair[] = []): Batch.KeyValuePair[] {
  const [, name, given] = /^([^=]+)(?:=(.*))?$/s.exec(text) ?? [];
  const value = given ?? (name && Object.hasOwn(process.env, name) ? process.env[name] : undefined);
  if (value === undefined)
    throw new InvalidArgumentError("It must be NAME=VALUE, or the name of a variable that is set.");
  return [...earlier.filter((each) => each.name !== name), { name, value }];
}

async function run(slipway: Connection, flags: RunFlags & ClientFlags, [image = "", ...command]: string[]) {
  checkPassedWhole(command);
  const { runtime } = await readHealth(slipway);
  if (!flags.detach && runtime && !runtime.available) {
    throw new CommandError(`No job can run now, and \`slipway doctor\` says what to do. ${runtime.detail}`);
  }
  const dependsOn = await Promise.all((flags.dependsOn ?? []).map(async (job) => (await askWhy(slipway, job)).jobId));
  // Listening comes first, so that a job is never left behind.
  const interrupted = listenForInterruption();
  const jobId = await submit(slipway, { ...flags, dependsOn, image, command });
  if (flags.detach) return print(flags.json ? toJson({ jobId }, 0) : jobId);

  const status = new StatusLine();
  const watching = watchJob(slipway, jobId, status, flags.json);
  const signal = await Promise.race([watching, interrupted]).finally(() => status.clear());
  if (!signal) return report(slipway, jobId, status, flags.json);

  await slipway.batch(slipway.scope, "TerminateJob", { jobId, reason: `slipway run was interrupted by ${signal}` });
  if (signal !== "SIGPIPE") {
    await Promise.race([watching, sleep(LAST_LINES_WITHIN_MS)]);
    status.note(`Terminated the job ${jobId}.`);
  }
  process.exit();
}

/** Repeats are ignored: npm passes on the Ctrl-C that the terminal has already sent. */
async function listenForInterruption(): Promise<Interruption> {
  const signal = await new Promise<Interruption>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => resolve(signal));
    // The listener that every command has would exit before the job is terminated.
    process.stdout.removeAllListeners("error").on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") console.error(`error: The output cannot be written: ${error.message}`);
      resolve("SIGPIPE");
    });
  });
  process.exitCode = 128 + constants.signals[signal];
  setTimeout(() => {
    console.error("error: Slipway did not answer in time, so the job may still be running.");
    process.exit();
  }, GIVE_UP_AFTER_MS).unref();
  return signal;
}

async function report(slipway: Connection, jobId: string, status: StatusLine, json?: boolean): Promise<void> {
  const [job, { cause, sentence, roleNotes }] = await Promise.all([
    describeJob(slipway, jobId),
    askWhy(slipway, jobId),
  ]);
  const exitCode = job.status === "SUCCEEDED" ? 0 : ((await failureCodeOf(slipway, job)) ?? NO_EXIT_CODE);
  process.exitCode = exitCode;
  if (json) return print(toJson({ jobId, status: job.status, exitCode, cause, sentence }, 0));
  if (job.arrayProperties) status.note(arrayProgress(job.arrayProperties));
  if (exitCode !== 0) return status.note(sentence, "red");
  for (const note of roleNotes) status.note(note);
  if (job.arrayProperties) status.note(`For a child's output: slipway logs ${jobId}:0`);
}
