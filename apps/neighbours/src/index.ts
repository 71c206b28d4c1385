import { awsServiceOf, createApi, type Endpoint, unknownOperation } from "@slipway/aws-protocol";
import type { App, AppContext, Program } from "@slipway/service";

/** By signing name. Each is loaded by its first request, since most runs use few of them. */
const SERVICES = new Map<string, (context: AppContext) => Promise<Endpoint>>([
  ["ssm", async (context) => createApi((await import("@slipway/aws-protocol/ssm")).ssmService, {}, context)],
]);

export function createNeighbours(context: AppContext): App {
  return {
    name: "neighbours",
    async api(request) {
      const load = SERVICES.get(awsServiceOf(request) ?? "");
      if (!load) throw unknownOperation(request);
      return (await load(context))(request);
    },
  };
}

export const neighboursAlone: Program = { name: "neighbours", assemble: ({ mount }) => mount(createNeighbours) };
