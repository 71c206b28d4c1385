import type { ResourceCheck, TemplateCheck } from "@slipway/cloudformation/check";
import { Command, InvalidArgumentError } from "commander";
import { APPS } from "../apps.ts";
import { leaveOnClosedPipe } from "../client/client-command.ts";
import { EXIT } from "../command-error.ts";
import { printTable } from "../terminal/table.ts";
import { paint, print, printable, type Style, toJson } from "../terminal/text.ts";

interface Flags {
  parameter?: Record<string, string>;
  region: string;
  skipUnsupportedResources?: boolean;
  json?: boolean;
}

const VERDICTS: Record<TemplateCheck["result"], string> = {
  deploys: "deploys",
  "deploys-with-skip": "deploys only with --skip-unsupported-resources",
  fails: "fails",
};

const STYLES: Record<ResourceCheck["result"], Style> = {
  runs: "green",
  "stored-only": "cyan",
  unsupported: "yellow",
  invalid: "red",
  excluded: "gray",
};

function addParameter(text: string, earlier: Flags["parameter"]): Flags["parameter"] {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("It must be KEY=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

function printCheck({ template, result, error, resources }: TemplateCheck): void {
  print(`${paint("bold", printable(template))} ${VERDICTS[result]}${error ? `: ${printable(error)}` : ""}`);
  if (resources.length === 0) return;
  const rows = resources.map(({ logicalId, type, result, reason = "" }) => [
    logicalId,
    type,
    { text: result, style: STYLES[result] },
    reason,
  ]);
  printTable(["RESOURCE", "TYPE", "RESULT", ""], rows);
}

export function checkCommand(): Command {
  return new Command("check")
    .summary("say what a CloudFormation template would do here")
    .description(
      "say for each resource of a CloudFormation template whether it would run, be stored only or be refused. It needs no server, and exits with 1 if a template would not deploy",
    )
    .argument("<TEMPLATE...>", "JSON or YAML files")
    .option(
      "--parameter <KEY=VALUE>",
      "a parameter's value; one with no value or default counts as unknown",
      addParameter,
    )
    .option("--region <REGION>", "the value of AWS::Region", "us-east-1")
    .option("--skip-unsupported-resources", "exit with 0 also if a template needs that setting")
    .option("--json", "print JSON")
    .action(async (paths: string[], { parameter = {}, region, skipUnsupportedResources, json }: Flags, command) => {
      if (!/^[a-z0-9-]+$/.test(region))
        command.error("error: --region is not a region's name.", { exitCode: EXIT.usage });
      const { checkTemplate } = await import("@slipway/cloudformation/check");
      const options = { modules: APPS.flatMap(({ services }) => services), region, parameters: parameter };
      const templates: TemplateCheck[] = [];
      for (const path of paths) templates.push(await checkTemplate(path, options));
      const passes = ({ result }: TemplateCheck) =>
        result === "deploys" || (skipUnsupportedResources && result !== "fails");
      if (!templates.every(passes)) process.exitCode = EXIT.failed;
      process.stdout.on("error", (error) => leaveOnClosedPipe(error));
      if (json) return print(toJson({ templates }));
      for (const [i, check] of templates.entries()) {
        if (i > 0) print("");
        printCheck(check);
      }
    });
}
