import { addSettingFlags, readSettings, type Settings, SettingsError } from "@slipway/config";
import { Command } from "commander";
import { APPS } from "../apps.ts";
import { asClient } from "../client/client-command.ts";
import { Connection } from "../client/connection.ts";
import { readHealth } from "../client/health.ts";
import { CommandError, EXIT } from "../command-error.ts";
import type { Check } from "../doctor/check.ts";
import { checkWhileServing } from "../doctor/while-serving.ts";
import { paint, print, printable, toJson } from "../terminal/text.ts";

const STYLES = { ok: "green", warning: "yellow", problem: "red", skipped: "gray" } as const;

export function doctorCommand(): Command {
  const command = new Command("doctor")
    .summary("check the engine, Redis and the port, and say what to do")
    .description(
      "check a running Slipway, and whether its containers can reach it; with none running, check what a start with these settings would meet. It exits with 1 if it finds a problem",
    )
    .option("--image <IMAGE>", "for the job that calls Slipway from a container", "busybox");
  addSettingFlags(command, APPS, ["config", "port", "host", "dataDir", "redisUrl", "runtime"]);
  return asClient<{ image: string }>(command, async (given, flags) => {
    const settings = settingsFrom({ ...flags });
    const hasEndpoint = command.getOptionValueSource("endpoint") !== "default";
    const slipway = hasEndpoint || !settings.port ? given : new Connection(urlOf(settings), given.scope);
    const checks = await examine(slipway, settings, flags.image, hasEndpoint);
    if (checks.some(({ result }) => result === "problem")) process.exitCode = EXIT.failed;
    if (flags.json) return print(toJson({ checks }));
    const nameWidth = Math.max(...checks.map(({ name }) => name.length));
    for (const { name, result, detail, remedy } of checks) {
      print(`${paint(STYLES[result], result.padEnd(7))}  ${name.padEnd(nameWidth)}  ${printable(detail)}`);
      if (remedy) print(`${" ".repeat(nameWidth + 11)}${paint("bold", remedy)}`);
    }
  });
}

function settingsFrom(flags: Record<string, unknown>): Settings {
  try {
    return readSettings(flags, process.env, {}, APPS);
  } catch (error) {
    throw error instanceof SettingsError ? new CommandError(error.message, EXIT.usage) : error;
  }
}

function urlOf({ host, port }: Settings): string {
  if (["0.0.0.0", "::"].includes(host)) return `http://127.0.0.1:${port}`;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** That no Slipway runs is a problem only if the user has named one. */
async function examine(slipway: Connection, settings: Settings, image: string, isExpected: boolean): Promise<Check[]> {
  const health = await readHealth(slipway).catch((error) => {
    if (!(error instanceof CommandError)) throw error;
  });
  if (health) return checkWhileServing(slipway.url, health, image);
  const { checkBeforeStart } = await import("../doctor/before-start.ts");
  const server: Check = {
    name: "server",
    result: isExpected ? "problem" : "warning",
    detail: `No Slipway answers at ${slipway.url}.`,
    remedy: "Run `slipway start`, or give its address with --endpoint.",
  };
  return [server, ...(await checkBeforeStart(settings))];
}
