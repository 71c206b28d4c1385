import { Command } from "commander";
import { asClient } from "../client/client-command.ts";
import { askWhyOfJobOrExecution, JOB_HELP } from "../client/why.ts";
import { print, printable, toJson } from "../terminal/text.ts";

export function whyCommand(): Command {
  const command = new Command("why")
    .description("say what a job or an execution is waiting for, or what ended it")
    .argument("<job>", `${JOB_HELP}; or an execution's ARN or name`);
  return asClient(command, async (slipway, { json }, [job = ""]) => {
    const why = await askWhyOfJobOrExecution(slipway, job);
    print(json ? toJson(why) : printable(why.sentence));
  });
}
