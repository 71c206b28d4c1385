import { flagOf, urlSettingOf } from "@slipway/config";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { beforeAll, expect, it } from "vitest";
import { APPS } from "../../apps/cli/src/apps.ts";
import { clientsFor, refusal } from "../support/clients.ts";
import { freePort } from "../support/free-port.ts";
import {
  createGate,
  createJournal,
  createQueue,
  describeJob,
  endOf,
  jobReaches,
  outputOf,
  taskOf,
} from "../support/jobs.ts";
import { serve } from "./support.ts";

const running = {};
const ports = {};
let site;
let gateway;
let queue;

const urlOf = (name) => `http://127.0.0.1:${ports[name]}`;

async function start(name) {
  // The other apps do not run here, and their default ports may be a developer's own.
  const urls = [{ name: "gateway" }, ...APPS].flatMap((app) => [
    flagOf(urlSettingOf(app)),
    urlOf(app.name in ports ? app.name : "logs"),
  ]);
  running[name] = await serve(site, name, "--port", String(ports[name]), ...urls);
}

beforeAll(async () => {
  const server = await startTestRedis();
  site = { server, dataDir: server.dataDir, folder: server.dataDir };
  return async () => {
    await Promise.all(Object.values(running).map((service) => service.signal("SIGTERM")));
    await server.stop();
  };
});

beforeAll(async () => {
  const names = ["gateway", "batch", "ecs-runtime", "logs"];
  for (const name of names) ports[name] = await freePort();
  await Promise.all(names.map(start));
  gateway = clientsFor(urlOf("gateway"));
  queue = await createQueue(gateway);
});

const batchItself = () => clientsFor(urlOf("batch"));
const unavailable = { name: "ServiceUnavailableException", status: 503 };

/** What holds while each is down, once the job's command has ended. */
const meanwhile = {
  async gateway({ jobId }) {
    expect((await endOf(batchItself(), jobId)).status).toBe("SUCCEEDED");
  },
  async batch({ container }) {
    expect(await refusal(queue.submit())).toMatchObject(unavailable);
    await expect
      .poll(() => taskOf(gateway, container))
      .toMatchObject({ lastStatus: "STOPPED", containers: [{ exitCode: 0 }] });
  },
  async "ecs-runtime"({ jobId }) {
    expect(await refusal(gateway.ecs.listClusters({}))).toMatchObject(unavailable);
    expect((await describeJob(gateway, jobId)).status).toBe("RUNNING");
  },
};

it.each(Object.keys(meanwhile))("loses and repeats nothing when %s alone is killed and returns", async (name) => {
  const [whileDown, afterwards, journal] = [createGate(site), createGate(site), createJournal(site)];
  const submit = (label, gate, submission) =>
    queue.submit({ script: `echo before; ${gate.wait}; echo after; ${journal.write(label)}`, ...submission });
  const ending = await jobReaches(gateway, await submit("ending", whileDown), "RUNNING");
  const lasting = await jobReaches(gateway, await submit("lasting", afterwards), "RUNNING");
  const dependant = await submit("dependant", whileDown, { dependsOn: [{ jobId: ending.jobId }] });
  // The kill finds this one somewhere in its launch.
  const launching = await submit("launching", afterwards);

  await running[name].signal("SIGKILL");
  try {
    whileDown.open();
    await expect.poll(journal.lines).toContain("ending");
    await meanwhile[name](ending);
  } finally {
    await start(name);
  }

  expect(await describeJob(gateway, lasting.jobId)).toEqual(lasting);
  afterwards.open();
  for (const id of [ending.jobId, lasting.jobId, dependant, launching]) {
    const job = await endOf(gateway, id);
    expect(job).toMatchObject({ status: "SUCCEEDED", attempts: [{ container: { exitCode: 0 } }] });
    expect(await outputOf(gateway, job.container)).toEqual(["before", "after"]);
  }
  expect(journal.lines().sort()).toEqual(["dependant", "ending", "lasting", "launching"]);
});
