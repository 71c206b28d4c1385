import { addSettingFlags, SERVICE_PORTS, type ServiceName } from "@slipway/config";
import { Argument, Command } from "commander";
import { platformObstacle } from "../platform.ts";

const VARIABLES_NOTE =
  "\nEvery flag has a variable and a key for --config: --data-dir is SLIPWAY_DATA_DIR and dataDir.";

function checkPlatform(command: Command): void {
  const obstacle = platformObstacle();
  if (obstacle) command.error(`error: ${obstacle}`);
}

export function startCommand(): Command {
  return addSettingFlags(new Command("start"))
    .description("run every service in the foreground")
    .addHelpText("after", VARIABLES_NOTE)
    .hook("preAction", checkPlatform)
    .action(async (flags) => (await import("../services.ts")).serve(flags));
}

export function serveCommand(): Command {
  const ports = Object.entries(SERVICE_PORTS).map(([name, port]) => `${name} ${port}`);
  return addSettingFlags(new Command("serve"))
    .summary("run one service alone")
    .description(`run one service alone, by default on its own port (${ports.join(", ")})`)
    .addArgument(new Argument("<service>").choices(Object.keys(SERVICE_PORTS)))
    .addHelpText("after", VARIABLES_NOTE)
    .hook("preAction", checkPlatform)
    .action(async (service: ServiceName, flags) => (await import("../services.ts")).serve(flags, service));
}
