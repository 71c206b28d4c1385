import { awsServiceOf, type Endpoint, unknownOperation } from "@slipway/aws-protocol";
import type { App, AppContext, Program } from "@slipway/service";

/** By signing name. Each is loaded by its first request, since most runs use few of them. */
const SERVICES = new Map<string | undefined, () => Promise<{ createEndpoint(context: AppContext): Endpoint }>>([
  ["ec2", () => import("./ec2/index.ts")],
  ["iam", () => import("./iam/index.ts")],
  ["sts", () => import("./sts/index.ts")],
  ["secretsmanager", () => import("./secrets/index.ts")],
  ["ssm", () => import("./ssm/index.ts")],
]);

export function createNeighbours(context: AppContext): App {
  const loaded = new Map<string | undefined, Promise<Endpoint> | undefined>();
  return {
    name: "neighbours",
    async api(request) {
      const name = awsServiceOf(request);
      const endpoint = loaded.get(name) ?? SERVICES.get(name)?.().then((service) => service.createEndpoint(context));
      if (!endpoint) throw unknownOperation(request);
      loaded.set(name, endpoint);
      return (await endpoint)(request);
    },
  };
}

export const neighboursAlone: Program = { name: "neighbours", assemble: ({ mount }) => mount(createNeighbours) };
