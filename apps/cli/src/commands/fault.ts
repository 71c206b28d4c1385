import { Argument, Command } from "commander";
import { z } from "zod";
import { asClient, wholeNumber } from "../client/client-command.ts";
import { pathSegment } from "../client/connection.ts";
import { printTable } from "../terminal/table.ts";
import { print, toJson } from "../terminal/text.ts";

const KINDS = {
  spot: "interrupt a task that runs now, or else the next to start",
  pull: "fail a task's image pull",
  capacity: "hold a Batch job as RUNNABLE until the fault is cleared",
  placement: "answer RunTask with failures and no task",
  throttle: "throttle an API call",
  error: "fail an API call",
};

const NOTES = `
Kinds:
${Object.entries(KINDS)
  .map(([kind, help]) => `  ${kind.padEnd(10)} ${help}`)
  .join("\n")}

Examples:
  slipway fault add spot --match my-job --count 2
  slipway fault add throttle --match batch:SubmitJob --count 3`;

const faultSchema = z.looseObject({
  id: z.string(),
  kind: z.string(),
  match: z.string().optional(),
  count: z.number(),
  hits: z.number(),
});

export function faultCommand(): Command {
  return new Command("fault")
    .description("make things fail on demand, to test retry rules")
    .addCommand(addCommand())
    .addCommand(listCommand())
    .addCommand(clearCommand());
}

function addCommand(): Command {
  const command = new Command("add")
    .description("set a fault for every account and region, and print its id")
    .addArgument(new Argument("<kind>").choices(Object.keys(KINDS)))
    .option("--count <COUNT>", "how many times it strikes", wholeNumber(1, 1_000_000), 1)
    .option("--match <NAME>", "only this job, queue, task, cluster, image or operation; it may end in *")
    .option("--message <TEXT>", "for pull and error: the words of the failure")
    .option("--code <NAME>", "for error: its name, such as AccessDeniedException")
    .option("--status <CODE>", "for error: its HTTP status", wholeNumber(400, 599))
    .addHelpText("after", NOTES);
  return asClient<Record<string, unknown>>(command, async (slipway, flags, [kind]) => {
    const { count, match, message, code, status } = flags;
    const fault = await slipway.admin("POST", "faults", faultSchema, { kind, count, match, message, code, status });
    print(flags.json ? toJson(fault) : fault.id);
  });
}

function listCommand(): Command {
  return asClient(
    new Command("list").description("list faults, and how often each has struck"),
    async (slipway, { json }) => {
      const { faults } = await slipway.admin("GET", "faults", z.object({ faults: z.array(faultSchema) }));
      const rows = faults.map(({ id, kind, hits, count, match = "*" }) => [id, kind, `${hits}/${count}`, match]);
      if (json) print(toJson({ faults }));
      else if (rows.length === 0) console.error("No faults are set.");
      else printTable(["ID", "KIND", "HITS", "MATCH"], rows);
    },
  );
}

function clearCommand(): Command {
  const command = new Command("clear").description("clear one fault, or all").argument("[id]");
  return asClient(command, async (slipway, { json }, [id]) => {
    const path = id === undefined ? "faults" : `faults/${pathSegment(id)}`;
    const outcome = await slipway.admin("DELETE", path, z.object({ cleared: z.number() }));
    print(json ? toJson(outcome) : `Faults cleared: ${outcome.cleared}.`);
  });
}
