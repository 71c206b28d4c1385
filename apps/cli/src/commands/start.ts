import { addSettingFlags, GATEWAY_PORT } from "@slipway/config";
import { Argument, Command } from "commander";
import { APPS } from "../apps.ts";
import { platformObstacle } from "../platform.ts";

const VARIABLES_NOTE =
  "\nEvery flag has a variable and a key for --config: --data-dir is SLIPWAY_DATA_DIR and dataDir.";

function checkPlatform(command: Command): void {
  const obstacle = platformObstacle();
  if (obstacle) command.error(`error: ${obstacle}`);
}

export function startCommand(): Command {
  return addSettingFlags(new Command("start"), APPS)
    .description("run every service in the foreground")
    .addHelpText("after", VARIABLES_NOTE)
    .hook("preAction", checkPlatform)
    .action(async (flags) => (await import("../serve.ts")).serve(flags));
}

export function serveCommand(): Command {
  const services = [{ name: "gateway", port: GATEWAY_PORT }, ...APPS];
  const ports = services.map(({ name, port }) => `${name} ${port}`);
  return addSettingFlags(new Command("serve"), APPS)
    .summary("run one service alone")
    .description(`run one service alone, by default on its own port (${ports.join(", ")})`)
    .addArgument(new Argument("<service>").choices(services.map(({ name }) => name)))
    .addHelpText("after", VARIABLES_NOTE)
    .hook("preAction", checkPlatform)
    .action(async (service: string, flags) => (await import("../serve.ts")).serve(flags, service));
}
