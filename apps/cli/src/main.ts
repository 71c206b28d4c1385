import { batchAlone } from "@slipway/batch";
import { addSettingFlags, SERVICE_PORTS, type ServiceName } from "@slipway/config";
import { ecsRuntimeAlone } from "@slipway/ecs-runtime";
import { gatewayAlone } from "@slipway/gateway";
import { logsAlone } from "@slipway/logs";
import { neighboursAlone } from "@slipway/neighbours";
import { type Program, runInForeground } from "@slipway/service";
import { Argument, Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { allInOne } from "./all-in-one.ts";
import { reconcileCommand } from "./reconcile-command.ts";

const SERVICES: Record<ServiceName, Program> = {
  gateway: gatewayAlone,
  batch: batchAlone,
  "ecs-runtime": ecsRuntimeAlone,
  logs: logsAlone,
  neighbours: neighboursAlone,
};
const VARIABLES_NOTE = "\nEvery flag has a variable: --data-dir is SLIPWAY_DATA_DIR.";
const ports = Object.entries(SERVICE_PORTS).map(([name, port]) => `${name} ${port}`);

const program = new Command("slipway").description(manifest.description).version(manifest.version);

addSettingFlags(program.command("start"))
  .description("run every service in the foreground")
  .addHelpText("after", VARIABLES_NOTE)
  .action((flags) => runInForeground(allInOne, flags));

addSettingFlags(program.command("serve"))
  .description(`run one service alone, by default on its own port (${ports.join(", ")})`)
  .addArgument(new Argument("<service>").choices(Object.keys(SERVICES)))
  .addHelpText("after", VARIABLES_NOTE)
  .action((service: ServiceName, flags) => runInForeground(SERVICES[service], flags));

await program.addCommand(reconcileCommand()).parseAsync();
