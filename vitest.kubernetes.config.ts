import { defineConfig } from "vitest/config";
import { CLUSTER_TESTS, common } from "./vitest.config.ts";

/** Tests on a real cluster, where a pod takes seconds. */
export default defineConfig({
  test: { ...common, include: CLUSTER_TESTS, testTimeout: 5 * 60_000, maxWorkers: 2 },
});
