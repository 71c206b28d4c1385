import { AwsError } from "@slipway/aws-protocol";
import { type App, type AppContext, createRoutes, type Program, StartupError } from "@slipway/service";
import type { startService } from "./service.ts";
import { UNFINISHED_STACKS } from "./state/unfinished.ts";

/** Most runs have no stacks, so the service is loaded by its first request, or by work that is left. */
export function createCloudFormation(context: AppContext): App {
  let service: Promise<ReturnType<typeof startService>> | undefined;
  const load = () => {
    service ??= import("./service.ts").then(({ startService }) => startService(context));
    return service;
  };
  const start = async () => {
    const { init } = context.settings;
    if (init !== undefined || (await context.store.size(UNFINISHED_STACKS)) > 0) await load();
    if (init !== undefined) await (await import("./init.ts")).applyInitTemplate(context, init);
  };
  /** After a reset, the stack of `--init` is made again. */
  const afterReset = async () => {
    await start().catch((error) => {
      throw error instanceof StartupError ? new AwsError("ValidationException", error.message) : error;
    });
    return {};
  };
  return {
    name: "cloudformation",
    api: async (request) => (await load()).api(request),
    routes: createRoutes({ "POST /reset": afterReset }, context),
    start,
    stop: async () => (await service)?.stop(),
  };
}

export const cloudFormationAlone: Program = {
  name: "cloudformation",
  assemble: ({ mount }) => mount(createCloudFormation),
};
