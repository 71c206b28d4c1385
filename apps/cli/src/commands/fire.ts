import { AwsError } from "@slipway/aws-protocol";
import { Command } from "commander";
import { z } from "zod";
import { asClient } from "../client/client-command.ts";
import { type Connection, pathSegment } from "../client/connection.ts";
import { CommandError, EXIT } from "../command-error.ts";
import { print, printable, toJson } from "../terminal/text.ts";

const firedSchema = z.object({
  targets: z.array(z.object({ arn: z.string(), started: z.array(z.string()), error: z.string().optional() })),
});

/** A schedule comes before a rule of the same name. */
async function fire(slipway: Connection, name: string) {
  for (const service of ["scheduler", "events"]) {
    try {
      return await slipway.admin("POST", `${service}/fire/${pathSegment(name)}`, firedSchema);
    } catch (error) {
      if (!(error instanceof AwsError && /^(ResourceNotFound|UnknownOperation)Exception$/.test(error.code)))
        throw error;
    }
  }
  throw new CommandError(`There is no schedule or rule ${name} in ${slipway.scope.region}.`, EXIT.failed);
}

export function fireCommand(): Command {
  const command = new Command("fire")
    .summary("run a schedule now")
    .description("call the targets of a schedule or a scheduled rule now, once, and print what that started")
    .argument("<NAME>", "its name or ARN; for a schedule in a group, GROUP/NAME");
  return asClient(command, async (slipway, { json }, [name = ""]) => {
    const { targets } = await fire(slipway, name);
    const failures = targets.flatMap(({ arn, error }) => (error === undefined ? [] : `${arn}: ${error}`));
    if (json) print(toJson({ targets }));
    for (const { arn, started } of json ? [] : targets.filter(({ error }) => error === undefined))
      print(printable(started.length > 0 ? `Started ${started.join(" ")}` : `Called ${arn}`));
    if (failures.length > 0) throw new CommandError(failures.join("; "), EXIT.failed);
  });
}
