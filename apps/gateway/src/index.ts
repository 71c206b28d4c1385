import { type Program, remoteEndpoint, remoteUpgrade } from "@slipway/service";
import { createGateway } from "./gateway.ts";

export { createGateway };

export const gatewayAlone: Program = {
  name: "gateway",
  isGateway: true,
  assemble: async (host) => {
    const { settings } = host;
    host.forwardUpgrades("ecs-runtime", remoteUpgrade("ecs-runtime", settings.ecsUrl));
    const services = {
      "ecs-runtime": remoteEndpoint("ecs-runtime", settings.ecsUrl),
      batch: remoteEndpoint("batch", settings.batchUrl),
      logs: remoteEndpoint("logs", settings.logsUrl),
      neighbours: remoteEndpoint("neighbours", settings.neighboursUrl),
      cloudformation: remoteEndpoint("cloudformation", settings.cloudformationUrl),
    };
    return createGateway(services, host);
  },
};
