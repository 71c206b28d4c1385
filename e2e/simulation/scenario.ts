import { isDeepStrictEqual } from "node:util";
import { createClient, logsService } from "@slipway/aws-protocol";
import { createLogs } from "@slipway/logs";
import { Store } from "@slipway/store";
import { watchScheduler } from "./scheduling-checks.ts";
import { SCOPE, Workload } from "./workload.ts";
import { World } from "./world.ts";

const STORM_MS = 10_000;
const RECOVERY_MS = 600_000;

/** Larger blows than a lost message. Each is dealt at a random moment of the storm. */
const BLOWS = {
  async redisOutage(world) {
    world.isRedisUp = false;
    await world.time.sleep(world.random.between(100, 8_000));
    world.isRedisUp = true;
  },
  async engineOutage(world) {
    if (world.random.chance(0.5)) world.engine.crash();
    world.engine.isUp = false;
    await world.time.sleep(world.random.between(100, 5_000));
    world.engine.isUp = true;
  },
  containerRemoved({ engine, random }) {
    if (engine.containers.size > 0) engine.destroy(random.pick([...engine.containers.values()]));
  },
  containerJammed({ engine }) {
    engine.unremovableId = `container-${engine.history.length}`;
  },
  clockJump(world) {
    world.storeSkewMs += world.random.pick([-20_000, -500, 500, 20_000, 400_000]);
  },
  crash(world) {
    world.kill(world.random.pick(world.seats).process);
  },
  restartToFail(world) {
    world.invariants.mayInterrupt = true;
    for (const { process } of world.seats) world.kill(process, { onRestart: "fail" });
  },
  async shutdown(world) {
    const { process } = world.random.pick(world.seats);
    if (!process.isReady || process.isStopping) return;
    process.isStopping = true;
    world.invariants.mayInterrupt ||= process.role === "ecs-runtime";
    await Promise.race([process.app.stop().catch(() => {}), world.time.sleep(25_000)]);
    world.kill(process);
  },
};

/** Runs one seed, and gives the first broken promise as `{ kind, detail }`, if there is one. */
export async function simulate(seed, planted = {}) {
  const world = new World(seed, planted);
  await world.time.run(
    () => play(world),
    () => world.invariants.violation,
  );
  return { violation: world.invariants.violation, jobs: world.invariants.all("job") };
}

async function play(world) {
  const { random, invariants } = world;
  const workload = new Workload(world);
  for (const role of ["ecs-runtime", "batch"]) {
    for (let copies = random.pick([1, 1, 2]); copies > 0; copies--) await world.addSeat(role);
  }
  await workload.setUp();

  const watching = watchScheduler(world);
  await (world.isCalm ? workload.run(STORM_MS / 2) : storm(world, workload));
  world.isStormOver = true;
  await until(world, () => invariants.unfinished(), "never ended");
  await watching;
  world.engine.unremovableId = undefined;
  await until(world, () => [...world.engine.containers.keys()], "left behind");
  for (const { jobId } of workload.submitted)
    invariants.check(
      invariants.all("job").some(({ id }) => id === jobId),
      "lost",
      jobId,
    );
  const roots = invariants.all("job-spec").length;
  invariants.check(
    roots === workload.submitted.length,
    "submitted twice",
    `${roots} jobs from ${workload.submitted.length} calls`,
  );
  invariants.checkCounters();
  await invariants.checkResults(linesReader(world));

  const work = () => [...invariants.all("job"), ...invariants.all("task")];
  const before = work();
  await restartAll(world, { onRestart: "fail", retentionSeconds: 0 });
  invariants.check(isDeepStrictEqual(work(), before), "terminal state changed", "by a second restart");
  world.storeSkewMs += 120_000;
  for (const { process } of world.seats) await process.app.reconcile(false);
  await until(world, () => invariants.leftovers(), "left behind");
}

export async function storm(world, workload) {
  const { random, time } = world;
  world.rates = {
    loss: random.pick([0, 0.003, 0.02]),
    crash: random.pick([0, 0.002, 0.01]),
    pause: random.pick([0, 0, 0.002]),
  };
  const blows = Array.from({ length: random.between(0, 3) }, async () => {
    await time.sleep(random.between(0, STORM_MS));
    await random.pick(Object.values(BLOWS))(world);
  });
  const calm = time.sleep(STORM_MS).then(() => {
    world.rates = { loss: 0, crash: 0, pause: 0 };
  });
  await Promise.all([...blows, calm, workload.run(STORM_MS / 2)]);
}

export async function until({ time, invariants }, remaining, kind, withinMs = RECOVERY_MS) {
  const deadline = time.now + withinMs;
  while (remaining().length > 0 && time.now < deadline) await time.sleep(250);
  invariants.check(remaining().length === 0, kind, remaining().join(", "));
}

async function restartAll(world, overrides) {
  for (const { process } of world.seats) process.isAlive = false;
  for (const seat of world.seats) await world.start(seat, overrides);
}

function linesReader({ redis, settings }) {
  const direct = ["read", "range", "size", "counters"].map((name) => [name, async (...args) => redis[name](...args)]);
  const store = new Store({ ...Object.fromEntries(direct), nowMs: () => 0 });
  const logs = createClient(logsService, createLogs({ store, settings, log: {} }).api);
  return async (_task, { logStream: { groupName, streamName } }) => {
    const request = { logGroupName: groupName, logStreamName: streamName, startFromHead: true };
    return (await logs(SCOPE, "GetLogEvents", request)).events.map(({ message }) => message);
  };
}
