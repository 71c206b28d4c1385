import { expect, it } from "vitest";
import { allOutputOf, createGate, createJournal, createQueue, endOf, jobReaches, outputOf } from "../support/jobs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";

const MARK = "[slipway]";

/** The lines' numbers as runs, such as `1-20`, with a mark for each notice. */
function runsOf(lines, width) {
  const whole = new RegExp(`^(\\d+) 0{${width}}$`);
  const runs = [];
  for (const line of lines) {
    const number = Number(whole.exec(line)?.[1]);
    if (runs.at(-1)?.last === number - 1) runs.at(-1).last = number;
    else runs.push({ first: number, last: number, isMark: line.startsWith(MARK) });
  }
  return runs.map(({ first, last, isMark }) => (isMark ? MARK : `${first}-${last}`));
}

/** Gives what is stored of a job that prints one line, then the rest at once, and runs on until the last one shows. */
async function storedOf(lastLine, { width = 10_000, flags = [], isFrozen = false }) {
  const print = (first, last) => `seq ${first} ${last} | sed "s/$/ $(printf %0${width}d 0)/"`;
  await using slipway = await new TestSlipway(ON_DOCKER).shareFolder().start(flags);
  const [start, end, journal] = [createGate(slipway), createGate(slipway), createJournal(slipway)];
  const script = [print(1, 1), start.wait, print(2, lastLine), journal.write("done"), end.wait].join("\n");
  const id = await (await createQueue(slipway)).submit({ script });
  const { container } = await jobReaches(slipway, id, "RUNNING");
  await expect.poll(() => outputOf(slipway, container)).toHaveLength(1);
  if (isFrozen) process.kill(slipway.process.pid, "SIGSTOP");
  try {
    start.open();
    await expect.poll(journal.lines).toEqual(["done"]);
  } finally {
    process.kill(slipway.process.pid, "SIGCONT");
  }
  const newest = { logGroupName: "/aws/batch/job", logStreamName: container.logStreamName, limit: 1 };
  await expect
    .poll(async () => parseInt((await slipway.logs.getLogEvents(newest)).events[0].message, 10))
    .toBe(lastLine);
  end.open();
  await endOf(slipway, id);
  return runsOf(await allOutputOf(slipway, container), width);
}

it("stores each line once while the engine rotates its files", async () => {
  expect(await storedOf(5_000, {})).toEqual(["1-5000"]);
});

it("leaves no gap where the engine rotated twice while Slipway was frozen", async () => {
  // The lines are many, since a follower of Docker's runs ahead by 4,096.
  const runs = await storedOf(40_000, { width: 100, flags: ["--max-log-mib", "4"], isFrozen: true });
  expect(runs).toEqual([MARK, "8213-40000"]);
});

it("marks the lines that the engine dropped while Slipway was frozen", async () => {
  const runs = await storedOf(480, { flags: ["--max-log-mib", "1"], isFrozen: true });
  // Podman may have cut a line in two, and keeps too little to fill the stream.
  const whole = runs.filter((run) => !["1-1", "NaN-NaN"].includes(run));
  expect(whole).toEqual([MARK, expect.stringMatching(/^\d+-480$/)]);
});

it("shows each line while the job runs, also one that is printed in two parts to a terminal", async () => {
  await using slipway = await new TestSlipway(ON_DOCKER).shareFolder().start();
  const gates = [createGate(slipway), createGate(slipway)];
  const command = ["sh", "-c", `echo one; printf tw; ${gates[0].wait}; echo o; ${gates[1].wait}`];
  const logConfiguration = {
    logDriver: "awslogs",
    options: {
      "awslogs-group": "live",
      "awslogs-create-group": "true",
      "awslogs-stream-prefix": "p",
      "awslogs-region": "us-east-1",
    },
  };
  const { volumes, mountPoints, linuxParameters } = slipway.containerDefaults;
  const container = { image: "busybox", memory: 64, command, mountPoints, linuxParameters, logConfiguration };
  await slipway.ecs.registerTaskDefinition({
    family: "live",
    volumes,
    containerDefinitions: [
      { ...container, name: "pipe" },
      { ...container, name: "terminal", pseudoTerminal: true },
    ],
  });
  await slipway.ecs.createCluster({});
  await slipway.ecs.runTask({ taskDefinition: "live" });
  const lines = async () => {
    const { events } = await slipway.logs.filterLogEvents({ logGroupName: "live" });
    return events.map(({ message }) => message).sort();
  };
  await expect.poll(lines).toEqual(["one", "one\r"]);
  gates[0].open();
  await expect.poll(lines).toEqual(["one", "one\r", "two", "two\r"]);
});
