import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { ROOT } from "../support/process.ts";

const PACKAGES = ["apps", "packages"]
  .flatMap((parent) => readdirSync(ROOT + parent).map((name) => `${parent}/${name}`))
  .filter((folder) => existsSync(`${ROOT}${folder}/package.json`));

// Turbo passes over a package that lacks a script, and says nothing.
it.each(PACKAGES)("lets turbo check %s", (folder) => {
  expect(JSON.parse(readFileSync(`${ROOT}${folder}/package.json`, "utf8")).scripts).toMatchObject({
    lint: "biome check --error-on-warnings .",
    typecheck: "tsc",
    test: "vitest run --config ../../vitest.package.config.ts",
  });
  expect(readdirSync(ROOT + folder)).toContain("tsconfig.json");
});
