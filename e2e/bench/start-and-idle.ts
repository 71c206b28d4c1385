import { setTimeout as sleep } from "node:timers/promises";
import { redisPidOf } from "@slipway/managed-redis/testing";
import { interrupted } from "../demo/program.ts";
import { startSlipway, type TemporarySlipway } from "../demo/temporary-slipway.ts";
import { ecsCall, send } from "./http-load.ts";
import { compared, type Measurement, type Row, sample, timed } from "./measurement.ts";
import { NO_MOTO, startMoto } from "./moto.ts";
import { cpuTimeMs, residentMb } from "./process-usage.ts";

const ROUNDS_PER_START = 6;
const IDLE_MS_PER_ROUND = 500;
const IDLE_SPANS = 5;

const startLike = ({ runtime }: TemporarySlipway) => startSlipway(runtime.name === "docker" ? "docker" : "process");

/** Each sample is a new Slipway, with a new Redis and an empty folder. */
export const startUp: Measurement = async ({ slipway, rounds }) => {
  const pairs = await sample(Math.ceil(rounds / ROUNDS_PER_START), async () => {
    await using started = await startLike(slipway);
    const ours = started.startMs + (await timed(() => send(started.url, ecsCall("ListClusters", {}))));
    await using moto = NO_MOTO ? undefined : await startMoto();
    return { ours, baseline: moto?.startMs ?? Number.NaN };
  });
  const name = "Start to the first API answer";
  const [, ...comparison] = compared(pairs, { name, baseline: "moto_server", unit: "ms", target: 1 });
  return [
    { name, unit: "ms", samples: pairs.map(({ ours }) => ours), target: 1_000 },
    ...(NO_MOTO ? [{ name: "  against moto_server", notRun: NO_MOTO }] : comparison),
  ];
};

export const idle: Measurement = async ({ slipway, rounds }): Promise<Row[]> => {
  await using started = await startLike(slipway);
  const redisPid = redisPidOf(started.dataDir);
  if (!redisPid) return [{ name: "Idle, with Redis", notRun: "Redis runs in a container" }];
  const ofBoth = (figure: (pid: number) => number) => figure(started.pid) + figure(redisPid);
  const spanMs = rounds * IDLE_MS_PER_ROUND;
  const samples = await sample(IDLE_SPANS, async () => {
    const cpuBeforeMs = ofBoth(cpuTimeMs);
    await sleep(spanMs, undefined, { signal: interrupted });
    return { percent: ((ofBoth(cpuTimeMs) - cpuBeforeMs) * 100) / spanMs, memoryMb: ofBoth(residentMb) };
  });
  return [
    {
      name: "Idle memory, with Redis (RSS)",
      unit: "MB",
      samples: samples.map(({ memoryMb }) => memoryMb),
      target: 130,
    },
    { name: "Idle CPU, with Redis", unit: "% of a core", samples: samples.map(({ percent }) => percent), target: 1 },
  ];
};
