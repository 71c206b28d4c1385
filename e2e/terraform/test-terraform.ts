import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { launch, ROOT } from "../support/process.ts";
import { findProvider } from "./provider.ts";

const STATE = "terraform.tfstate";
/** High, so that the provider's own sleeps overlap. */
const OPTIONS = ["-no-color", "-input=false", "-parallelism=50"];

/** A copy of a configuration, which real Terraform applies to a TestSlipway. */
export class TestTerraform {
  variables = {};

  constructor(slipway, configuration) {
    this.slipway = slipway;
    this.folder = mkdtempSync(join(slipway.folder, "terraform-"));
    // Whoever has tried the example has left a state in it.
    const filter = (path) => !/^\.terraform|\.tfstate/.test(basename(path));
    cpSync(join(ROOT, configuration), this.folder, { recursive: true, filter });
    // An override needs no `init`, and spares each command the checksum of a very large program.
    const override = `"hashicorp/aws" = ${JSON.stringify(findProvider())}`;
    writeFileSync(join(this.folder, "cli.tfrc"), `provider_installation {\n dev_overrides {\n ${override}\n }\n}\n`);
  }

  async run(...args) {
    const env = {
      AWS_ENDPOINT_URL: this.slipway.url,
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_CONFIG_FILE: join(this.folder, "none"),
      AWS_SHARED_CREDENTIALS_FILE: join(this.folder, "none"),
      CHECKPOINT_DISABLE: "1",
      TF_CLI_CONFIG_FILE: join(this.folder, "cli.tfrc"),
    };
    writeFileSync(join(this.folder, "terraform.tfvars.json"), JSON.stringify(this.variables));
    const { code, stdout, stderr } = await launch(["terraform", ...args], { cwd: this.folder, env }).exited;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  /** Gives the addresses of what it replaced. */
  async apply() {
    const printed = await this.run("apply", "-auto-approve", ...OPTIONS);
    return [...printed.matchAll(/# (\S+) must be replaced/g)].map(([, address]) => address);
  }

  expectEmptyPlan() {
    return this.run("plan", "-detailed-exitcode", ...OPTIONS);
  }

  destroy() {
    return this.run("destroy", "-auto-approve", ...OPTIONS);
  }

  /** The state's resources and data sources, by address. It takes no account of `count`. */
  get state() {
    const { resources } = JSON.parse(readFileSync(join(this.folder, STATE), "utf8"));
    return Object.fromEntries(
      resources.map(({ mode, type, name, instances }) => [
        `${mode === "data" ? "data." : ""}${type}.${name}`,
        instances[0].attributes,
      ]),
    );
  }

  /**
   * Throws the state away and imports every resource, by the id that `idOf(type, attributes)` gives.
   * Gives what Terraform changed on top of that, as `address.argument`.
   */
  async importAll(idOf) {
    const blocks = Object.entries(this.state)
      .filter(([address]) => !address.startsWith("data."))
      .map(([to, attributes]) => ({ to, id: idOf(to.split(".")[0], attributes) }));
    writeFileSync(join(this.folder, "imports.tf.json"), JSON.stringify({ import: blocks }));
    rmSync(join(this.folder, STATE));
    await this.run("plan", "-out=import.plan", ...OPTIONS);
    const plan = JSON.parse(await this.run("show", "-json", "import.plan"));
    await this.run("apply", ...OPTIONS, "import.plan");
    return plan.resource_changes
      .filter(({ mode }) => mode === "managed")
      .flatMap(({ address, change: { before, after } }) =>
        Object.keys(after)
          .filter((argument) => !isDeepStrictEqual(before?.[argument], after[argument]))
          .map((argument) => `${address}.${argument}`),
      );
  }
}
