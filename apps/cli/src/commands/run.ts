import { resolve } from "node:path";
import type { Batch } from "@slipway/aws-protocol";
import { Command, InvalidArgumentError } from "commander";
import { asClient, wholeNumber } from "../client/client-command.ts";
import type { Connection } from "../client/connection.ts";
import { checkPassedWhole, NO_EXIT_CODE } from "../client/passed-command.ts";
import { askWhy } from "../client/why.ts";
import { type FollowFlags, seeThrough } from "../run/see-through.ts";
import { type HostMount, RUN_QUEUE, type RunRequest, submit } from "../run/submit.ts";

type RunFlags = Omit<RunRequest, "image" | "command"> & FollowFlags;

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
    .option("-v, --volume <DIR:PATH[:ro]>", "mount a folder that Slipway's --allow-mount covers; repeatable", addMount)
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

function addMount(text: string, earlier: HostMount[] = []): HostMount[] {
  const [, source, containerPath, mode] = /^(.+?):(\/[^:]*)(?::(ro|rw))?$/s.exec(text) ?? [];
  if (!source || !containerPath) throw new InvalidArgumentError("It must be like ./data:/data or ./data:/data:ro.");
  return [...earlier, { sourcePath: resolve(source), containerPath, readOnly: mode === "ro" }];
}

async function run(slipway: Connection, flags: RunFlags, [image = "", ...command]: string[]) {
  checkPassedWhole(command);
  const dependsOn = await Promise.all((flags.dependsOn ?? []).map(async (job) => (await askWhy(slipway, job)).jobId));
  await seeThrough(slipway, flags, () => submit(slipway, { ...flags, dependsOn, image, command }));
}
