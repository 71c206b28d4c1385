import { Command } from "commander";
import { asClient } from "../client/client-command.ts";
import { askWhyOfAny, JOB_HELP } from "../client/why.ts";
import { print, printable, toJson } from "../terminal/text.ts";

export function whyCommand(): Command {
  const command = new Command("why")
    .description("say what a job, a service, a task or an execution is waiting for, or what ended it")
    .argument(
      "<subject>",
      `${JOB_HELP}; or the name or ARN of a service, the id or ARN of a task, or an execution's ARN or name`,
    );
  return asClient(command, async (slipway, { json }, [subject = ""]) => {
    const why = await askWhyOfAny(slipway, subject);
    print(json ? toJson(why) : printable(why.sentence));
  });
}
