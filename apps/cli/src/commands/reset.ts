import { createInterface } from "node:readline/promises";
import { Command } from "commander";
import { z } from "zod";
import { asClient } from "../client/client-command.ts";
import { readHealth } from "../client/health.ts";
import { CommandError, EXIT } from "../command-error.ts";
import { print, toJson } from "../terminal/text.ts";

const outcomeSchema = z.object({ containers: z.number(), runtimeAvailable: z.boolean() });

export function resetCommand(): Command {
  const command = new Command("reset")
    .summary("remove all of Slipway's containers and data")
    .description("remove a running Slipway's containers, volumes and data, in every account and region")
    .option("-y, --yes", "do not ask first");
  return asClient<{ yes?: boolean }>(command, async (slipway, { yes, json }) => {
    await readHealth(slipway);
    if (!yes) await confirm(`Remove every container and all data of the Slipway at ${slipway.url}?`);
    const outcome = await slipway.admin("POST", "reset", outcomeSchema);
    if (json) return print(toJson(outcome));
    print(`The data is erased. Containers removed: ${outcome.containers}.`);
    if (!outcome.runtimeAvailable) console.error("The engine is not answering. Its containers go when it is back.");
  });
}

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new CommandError("There is no terminal to ask on. Give --yes.", EXIT.usage);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it with no answer.
    terminal.once("close", () => resolve(""));
    terminal.question(`${question} [y/N] `).then(resolve, () => resolve(""));
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CommandError("Nothing was changed.");
}
