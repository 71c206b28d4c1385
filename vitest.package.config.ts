import { basename, join } from "node:path";
import { defineConfig } from "vitest/config";
import { common, ISOLATED_PACKAGES } from "./vitest.config.ts";

/** The unit tests of the package in the working folder. Turbo runs several packages at once. */
export default defineConfig({
  test: {
    ...common,
    include: ["src/**/*.test.ts"],
    exclude: ["**/*.docker.test.ts"],
    isolate: ISOLATED_PACKAGES.includes(basename(process.cwd())),
    maxWorkers: 2,
    passWithNoTests: true,
    reporters: ["default", join(import.meta.dirname, "scripts/tally-reporter.mjs")],
  },
});
