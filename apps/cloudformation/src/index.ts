import type { App, AppContext, Program } from "@slipway/service";
import type { startService } from "./service.ts";
import { UNFINISHED_STACKS } from "./state/unfinished.ts";

/** Most runs have no stacks, so the service is loaded by its first request, or by work that is left. */
export function createCloudFormation(context: AppContext): App {
  let service: Promise<ReturnType<typeof startService>> | undefined;
  const load = () => {
    service ??= import("./service.ts").then(({ startService }) => startService(context));
    return service;
  };
  return {
    name: "cloudformation",
    api: async (request) => (await load()).api(request),
    async start() {
      const { init } = context.settings;
      if (init !== undefined || (await context.store.size(UNFINISHED_STACKS)) > 0) await load();
      if (init !== undefined) await (await import("./init.ts")).applyInitTemplate(context, init);
    },
    stop: async () => (await service)?.stop(),
  };
}

export const cloudFormationAlone: Program = {
  name: "cloudformation",
  assemble: ({ mount }) => mount(createCloudFormation),
};
