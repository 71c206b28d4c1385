import { formatArn, parseJson } from "@slipway/aws-protocol";
import { services, type Task, taskIndexes, tasks } from "@slipway/ecs-state";
import type { AppContext, SampleMetrics } from "@slipway/service";
import { z } from "zod";
import { specNameOf } from "./supervisor/container-source.ts";

const CPU_UNITS_PER_VCPU = 1024;
const MIB = 1024 * 1024;

const cpuSchema = z.object({
  cpu_usage: z.object({ total_usage: z.number() }),
  system_cpu_usage: z.number(),
  online_cpus: z.number().default(1),
});

/** Docker's statistics hold two readings of the CPU, a second apart. */
const statsSchema = z.object({
  cpu_stats: cpuSchema,
  precpu_stats: cpuSchema,
  memory_stats: z.object({ usage: z.number(), stats: z.record(z.string(), z.number()).default({}) }),
});
type Stats = z.infer<typeof statsSchema>;

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

const vcpusUsed = ({ cpu_stats: now, precpu_stats: before }: Stats) =>
  ((now.cpu_usage.total_usage - before.cpu_usage.total_usage) / (now.system_cpu_usage - before.system_cpu_usage)) *
  now.online_cpus;

/** Without the file cache that the kernel can take back. */
const bytesUsed = ({ memory_stats: { usage, stats } }: Stats) =>
  usage - (stats.total_inactive_file ?? stats.inactive_file ?? 0);

/** From the task metadata endpoint. None on a runtime that measures nothing. */
async function statsOf(gateway: AppContext["gateway"], task: Task): Promise<Stats[]> {
  const url = `/_slipway/ecs-runtime/v4/${specNameOf(task, task.containers[0]?.name ?? "")}/task/stats`;
  const { status, body } = await gateway({ method: "GET", url, headers: {}, body: Buffer.alloc(0) });
  const byContainer = status === 200 ? Object.values(parseJson(body) ?? {}) : [];
  return byContainer.flatMap((stats) => statsSchema.safeParse(stats).data ?? []);
}

/** As percentages of what the task reserves. A task that reserves none has no figure. */
function utilisationOf({ cpu, memory, containers }: Task, stats: Stats[]) {
  const units = cpu ?? sum(containers.map((each) => each.cpu));
  const mebibytes = memory ?? sum(containers.map((each) => each.memoryReservation ?? each.memory ?? 0));
  return {
    cpu: (100 * sum(stats.map(vcpusUsed)) * CPU_UNITS_PER_VCPU) / units,
    memory: (100 * sum(stats.map(bytesUsed))) / (mebibytes * MIB),
  };
}

async function tasksOf(...[{ scope, dimensions }, { store }]: Parameters<SampleMetrics>) {
  const { ClusterName, ServiceName, ...others } = dimensions;
  const service = await store.get(services, formatArn("ecs", scope, `service/${ClusterName}/${ServiceName}`));
  if (service?.status !== "ACTIVE" || Object.keys(others).length > 0) return undefined;
  const wanted = await store.all(tasks, taskIndexes.ofService(service.arn, "RUNNING"));
  return { service, wanted, running: wanted.filter(({ lastStatus }) => lastStatus === "RUNNING") };
}

export const sampleUtilisation: SampleMetrics = async (subject, context) => {
  const { running } = (await tasksOf(subject, context)) ?? {};
  if (!running) return undefined;
  const measured = await Promise.all(
    running.map(async (task) => ({ task, stats: await statsOf(context.gateway, task) })),
  );
  const figures = measured.flatMap(({ task, stats }) => (stats.length > 0 ? utilisationOf(task, stats) : []));
  return {
    metrics: [
      { name: "CPUUtilization", unit: "Percent", values: figures.map(({ cpu }) => cpu).filter(Number.isFinite) },
      {
        name: "MemoryUtilization",
        unit: "Percent",
        values: figures.map(({ memory }) => memory).filter(Number.isFinite),
      },
    ],
  };
};

export const sampleTaskCounts: SampleMetrics = async (subject, context) => {
  const found = await tasksOf(subject, context);
  if (!found) return undefined;
  const counts = {
    DesiredTaskCount: found.service.desiredCount,
    RunningTaskCount: found.running.length,
    PendingTaskCount: found.wanted.length - found.running.length,
  };
  return { metrics: Object.entries(counts).map(([name, count]) => ({ name, unit: "Count", values: [count] })) };
};
