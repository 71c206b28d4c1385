import { Command } from "commander";
import { z } from "zod";
import { asClient } from "../client/client-command.ts";
import { print, printable, toJson } from "../terminal/text.ts";

const reportSchema = z.object({ findings: z.array(z.record(z.string(), z.string())) });

export function reconcileCommand(): Command {
  const command = new Command("reconcile")
    .summary("repair stuck jobs and leftovers now")
    .description("look for stuck jobs, leftovers and expired records now, and repair them")
    .option("--dry-run", "only say what would be done");
  return asClient<{ dryRun?: boolean }>(command, async (slipway, { dryRun, json }) => {
    const { findings } = await slipway.admin(dryRun ? "GET" : "POST", "reconcile", reportSchema);
    if (json) return print(toJson({ findings }));
    for (const { kind, subject, action } of findings) print(printable(`${kind}  ${subject}  ${action}`));
    const count = findings.length;
    print(count === 0 ? "Nothing to repair." : `${count} found${dryRun ? "; nothing was changed" : ""}.`);
  });
}
