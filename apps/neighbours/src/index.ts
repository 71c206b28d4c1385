import { awsServiceOf, type Endpoint, unknownOperation } from "@slipway/aws-protocol";
import type { QueueWorker } from "@slipway/queues";
import { type App, type AppContext, type Program, queueSamples } from "@slipway/service";
import { hasEventWork } from "./events/activity.ts";

/** By signing name. Each is loaded by its first request, since most runs use few of them. */
const SERVICES = new Map<string | undefined, () => Promise<{ createEndpoint(context: AppContext): Endpoint }>>([
  ["ec2", () => import("./ec2/index.ts")],
  ["events", () => import("./events/index.ts")],
  ["iam", () => import("./iam/index.ts")],
  ["secretsmanager", () => import("./secrets/index.ts")],
  ["ssm", () => import("./ssm/index.ts")],
  ["sts", () => import("./sts/index.ts")],
]);

export function createNeighbours(context: AppContext): App {
  const loaded = new Map<string | undefined, Promise<Endpoint>>();
  let workers: Promise<QueueWorker[]> | undefined;

  /** Until EventBridge is used, nothing of it is loaded and nothing polls for it. */
  const startWorkers = () => {
    workers ??= import("./events/index.ts").then(({ createWorkers }) => {
      const created = createWorkers(context);
      for (const worker of created) worker.start();
      return created;
    });
    return workers;
  };

  return {
    name: "neighbours",
    async api(request) {
      const name = awsServiceOf(request);
      const endpoint = loaded.get(name) ?? SERVICES.get(name)?.().then((service) => service.createEndpoint(context));
      if (!endpoint) throw unknownOperation(request);
      loaded.set(name, endpoint);
      if (name === "events") await startWorkers();
      return (await endpoint)(request);
    },
    async start() {
      if (await hasEventWork(context.store)) await startWorkers();
    },
    async stop() {
      await Promise.all(((await workers) ?? []).map((worker) => worker.stop()));
    },
    samples: async () => (workers ? queueSamples(await workers) : []),
  };
}

export const neighboursAlone: Program = { name: "neighbours", assemble: ({ mount }) => mount(createNeighbours) };
