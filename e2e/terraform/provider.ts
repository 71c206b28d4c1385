import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram, run } from "../engine/programs.ts";
import { ROOT } from "../support/process.ts";

const CACHE = join(ROOT, "node_modules/.cache/acceptance/terraform");
const PLATFORM = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const VERSION = "6.46.0";

/** The folder with the AWS provider's program, if it is here. TERRAFORM_PLUGIN_DIR is as for `init -plugin-dir`. */
export function findProvider() {
  const plugins = process.env.TERRAFORM_PLUGIN_DIR || join(CACHE, "plugins");
  const versions = join(plugins, "registry.terraform.io/hashicorp/aws");
  const found = (existsSync(versions) ? readdirSync(versions) : [])
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((version) => join(versions, version, PLATFORM))
    .find((folder) => existsSync(folder));
  if (!found && process.env.TERRAFORM_PLUGIN_DIR) {
    throw new Error(`TERRAFORM_PLUGIN_DIR is set, but there is no ${join(versions, "<version>", PLATFORM)}.`);
  }
  return found;
}

/** Takes about 1.3 GB of disk. */
export async function installProvider() {
  if (findProgram("micromamba")) {
    await run("micromamba", ["create", "-y", "-p", CACHE, "-c", "conda-forge", `terraform-provider-aws=${VERSION}`]);
    return;
  }
  const plugins = join(CACHE, "plugins");
  mkdirSync(plugins, { recursive: true });
  const terraform = { required_providers: { aws: { source: "hashicorp/aws", version: VERSION } } };
  writeFileSync(join(CACHE, "main.tf.json"), JSON.stringify({ terraform }));
  await run("terraform", [`-chdir=${CACHE}`, "init"], { TF_PLUGIN_CACHE_DIR: plugins, CHECKPOINT_DISABLE: "1" });
}
