import { defineConfig } from "vitest/config";
import { common } from "./vitest.config.ts";

/** Real clients, which may have to be installed first and which wait on timers of their own. */
export default defineConfig({
  test: {
    ...common,
    include: ["e2e/acceptance/**/*.acceptance.ts"],
    testTimeout: 20 * 60_000,
    hookTimeout: 20 * 60_000,
    maxWorkers: 2,
  },
});
