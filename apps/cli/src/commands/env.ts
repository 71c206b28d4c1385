import { clientVariables } from "@slipway/config";
import { Command, Option } from "commander";
import { asClient } from "../client/client-command.ts";
import { SHELLS, type Shell, usersShell } from "../terminal/shell-variables.ts";
import { print, toJson } from "../terminal/text.ts";

const EXAMPLES = `
Examples:
  eval "$(slipway env)"
  slipway env --shell fish | source
  slipway env --shell powershell | Invoke-Expression`;

export function envCommand(): Command {
  const shell = new Option("--shell <NAME>", "by default as SHELL says").choices(Object.keys(SHELLS));
  const command = new Command("env")
    .description("print the variables that point AWS's tools at Slipway")
    .addOption(shell.default(usersShell()))
    .addHelpText("after", EXAMPLES);
  return asClient<{ shell: Shell }>(command, async ({ url, scope }, flags) => {
    const variables = clientVariables(url, scope.region, Number(scope.account) === 0 ? "test" : scope.account);
    if (flags.json) return print(toJson(variables));
    for (const [name, value] of Object.entries(variables)) print(SHELLS[flags.shell](name, value));
  });
}
