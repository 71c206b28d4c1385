import { Command } from "commander";
import { asClient, wholeNumber } from "../client/client-command.ts";
import type { Connection } from "../client/connection.ts";
import { describeJob, hasEnded } from "../client/jobs.ts";
import { describeTasks, listClusters, taskIdIn } from "../client/tasks.ts";
import { askWhy, JOB_HELP } from "../client/why.ts";
import { CommandError, EXIT } from "../command-error.ts";
import { jobLogSources, type LogSource, taskLogSources } from "../follow/log-sources.ts";
import { LogTail, type TailOptions } from "../follow/log-tail.ts";
import { poll } from "../follow/poll.ts";
import { printable } from "../terminal/text.ts";

/** A job or a task. */
interface Subject {
  read(): Promise<{ sources: LogSource[]; ended: boolean }>;
  whyNoStream(): Promise<string>;
}

export function logsCommand(): Command {
  const command = new Command("logs")
    .description("print the output of a job, with all its attempts, or of a task")
    .argument("<job-or-task>", `a task's id or ARN, or ${JOB_HELP}`)
    .option("-f, --follow", "keep printing until it ends")
    .option("-n, --tail <COUNT>", "begin with the last lines of each stream", wholeNumber(1, 10_000))
    .option("-t, --timestamps", "show each line's time");
  return asClient<TailOptions & { follow?: boolean }>(command, async (slipway, flags, [reference = ""]) => {
    const subject = (await taskSubject(slipway, reference)) ?? (await jobSubject(slipway, reference));
    const tail = new LogTail(slipway, flags);
    let hasStream = false;
    await poll(async () => {
      const { sources, ended } = await subject.read();
      hasStream = sources.length > 0;
      if (await tail.printSome(sources)) return "busy";
      return ended || !flags.follow ? "done" : "idle";
    });
    if (!hasStream) console.error(printable(`There is no output. ${await subject.whyNoStream()}`));
  });
}

async function jobSubject(slipway: Connection, reference: string): Promise<Subject> {
  const named = await describeJob(slipway, (await askWhy(slipway, reference)).jobId);
  // Only its nodes show a multi-node job's containers.
  const jobId = named.nodeProperties ? `${named.jobId}#${named.nodeProperties.mainNode}` : named.jobId;
  return {
    async read() {
      const job = await describeJob(slipway, jobId);
      if (job.arrayProperties?.size) {
        throw new CommandError(`An array has no output of its own. Name a child, such as ${reference}:0.`, EXIT.usage);
      }
      return { sources: jobLogSources(job), ended: hasEnded(job) };
    },
    whyNoStream: async () => (await askWhy(slipway, jobId)).sentence,
  };
}

async function taskSubject(slipway: Connection, reference: string): Promise<Subject | undefined> {
  const id = taskIdIn(reference);
  if (!id) return undefined;
  const clusters = await listClusters(slipway);
  const [found] = (await Promise.all(clusters.map((cluster) => describeTasks(slipway, cluster, [id])))).flat();
  if (!found) return undefined;
  const request = { taskDefinition: found.taskDefinitionArn ?? "" };
  const { taskDefinition = {} } = await slipway.ecs(slipway.scope, "DescribeTaskDefinition", request);
  return {
    async read() {
      const [task] = await describeTasks(slipway, found.clusterArn ?? "", [id]);
      if (!task) throw new CommandError(`The task ${id} no longer exists.`);
      return { sources: taskLogSources(task, taskDefinition), ended: task.lastStatus === "STOPPED" };
    },
    whyNoStream: async () => "Output is kept only for containers that use the awslogs or awsfirelens log driver.",
  };
}
