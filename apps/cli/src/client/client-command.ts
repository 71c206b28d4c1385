import { constants } from "node:os";
import { AwsError } from "@slipway/aws-protocol";
import { checkVariableNames, GATEWAY_PORT } from "@slipway/config";
import { type Command, InvalidArgumentError, Option } from "commander";
import { APPS } from "../apps.ts";
import { CommandError, EXIT } from "../command-error.ts";
import { printable } from "../terminal/text.ts";
import { Connection } from "./connection.ts";

export interface ClientFlags {
  endpoint: string;
  region: string;
  account: string;
  json?: boolean;
}

const ACCOUNT = /^\d{12}$/;
const variable = (name: string, pattern: RegExp) => pattern.exec(process.env[name]?.trim() ?? "")?.[0];

/** Where a start in the same shell listens. */
const DEFAULT_ENDPOINT = `http://127.0.0.1:${variable("SLIPWAY_PORT", /^[1-9]\d*$/) ?? GATEWAY_PORT}`;

function parseEndpoint(text: string): string {
  const url = URL.parse(text.trim() || DEFAULT_ENDPOINT);
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/+$/, "");
  throw new InvalidArgumentError(`It must be a URL, such as ${DEFAULT_ENDPOINT}.`);
}

function matching(pattern: RegExp, expected: string) {
  return (text: string) => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(`It must be ${expected}.`);
  };
}

export function wholeNumber(least: number, most: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

/**
 * Gives a command that calls a running Slipway the flags that all such commands share, and its action.
 * The action's arguments come in `command.args`. `failureCode` is for a command that passes on another's exit code,
 * and replaces the usual codes of a failure.
 */
export function asClient<Flags extends object>(
  command: Command,
  action: (slipway: Connection, flags: Flags & ClientFlags, args: string[]) => Promise<void>,
  failureCode?: number,
): Command {
  const regionPattern = /^[\w-]{1,63}$/;
  const region = variable("AWS_REGION", regionPattern) ?? variable("AWS_DEFAULT_REGION", regionPattern) ?? "us-east-1";
  const account = variable("AWS_ACCESS_KEY_ID", ACCOUNT) ?? "000000000000";
  const endpoint = new Option("--endpoint <URL>", "the running Slipway").env("SLIPWAY_ENDPOINT");
  return command
    .option("--json", "print JSON")
    .addOption(endpoint.argParser(parseEndpoint).default(DEFAULT_ENDPOINT))
    .option("--region <NAME>", "by default as AWS_REGION says", matching(regionPattern, "a region's name"), region)
    .option("--account <ID>", "by default a 12-digit AWS_ACCESS_KEY_ID", matching(ACCOUNT, "12 digits"), account)
    .action(async () => {
      const flags = command.opts<Flags & ClientFlags>();
      process.stdout.on("error", (error) => leaveOnClosedPipe(error, failureCode));
      process.stderr.on("error", () => {});
      try {
        // A misspelt SLIPWAY_ENDPOINT would send the command to another Slipway.
        const { misspelt } = checkVariableNames(process.env, APPS);
        if (misspelt.length > 0) throw new CommandError(`${misspelt.join("; ")}.`, EXIT.usage);
        await action(
          new Connection(flags.endpoint, { account: flags.account, region: flags.region }),
          flags,
          command.args,
        );
      } catch (error) {
        if (!(error instanceof CommandError || error instanceof AwsError)) throw error;
        console.error(`error: ${printable(withoutWrapping(error.message))}`);
        process.exitCode = failureCode ?? (error instanceof CommandError ? error.exitCode : EXIT.failed);
      }
    });
}

/** Whoever read the output, such as `head`, has had enough. A command whose end was not seen has not succeeded. */
export function leaveOnClosedPipe(error: NodeJS.ErrnoException, failureCode?: number): void {
  if (error.code === "EPIPE") process.exit(failureCode ? 128 + constants.signals.SIGPIPE : process.exitCode);
  console.error(`error: The output cannot be written: ${error.message}`);
  process.exit(failureCode ?? EXIT.failed);
}

const withoutWrapping = (message: string) =>
  message.replace(/^Error executing request, Exception : (.*), RequestId: \S+$/s, "$1");
