import { type Program, remoteEndpoint } from "@slipway/service";
import { createGateway } from "./gateway.ts";

export { createGateway };

export const gatewayAlone: Program = {
  name: "gateway",
  assemble: async ({ settings }) =>
    createGateway({
      "ecs-runtime": remoteEndpoint("ecs-runtime", settings.ecsUrl),
      batch: remoteEndpoint("batch", settings.batchUrl),
      logs: remoteEndpoint("logs", settings.logsUrl),
      neighbours: remoteEndpoint("neighbours", settings.neighboursUrl),
    }),
};
