import { join } from "node:path";
import { defineConfig } from "vitest/config";

const testsEndingIn = (ending: string) => [`{apps,packages}/*/src/**/*${ending}`, `e2e/**/*${ending}`];
const CONTAINER_TESTS = testsEndingIn(".docker.test.ts");
/** `npm run test:kubernetes` runs them. */
export const CLUSTER_TESTS = testsEndingIn(".kubernetes.ts");
/** Their tests replace the clock or the environment, as the simulator's do, so each file gets a process of its own. */
export const ISOLATED_PACKAGES = ["docker-config", "drivers", "managed-redis", "service"];
const ISOLATED_TESTS = ["e2e/simulation/*.test.ts", `packages/{${ISOLATED_PACKAGES}}/src/**/*.test.ts`];

export const common = {
  setupFiles: [join(import.meta.dirname, "e2e/support/setup.ts")],
  env: { AWS_EC2_METADATA_DISABLED: "true", AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" },
  // Generous, since no test measures speed: these only end a test that hangs.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
  maxWorkers: 3,
};

// Files share a process where they can: loading the SDKs anew would take longer than most of them do.
const project = (name: string, include: string[], exclude: string[] = []) => ({
  test: { ...common, name, include, exclude: ["**/node_modules/**", ...exclude], isolate: name === "isolated" },
});

export default defineConfig({
  test: {
    // `npm run with-engine` sets TEST_ENGINE. Container tests run apart, so that an engine is up only for them.
    projects: process.env.TEST_ENGINE
      ? [project("containers", CONTAINER_TESTS)]
      : [
          project("shared", testsEndingIn(".test.ts"), [...CONTAINER_TESTS, ...ISOLATED_TESTS]),
          project("isolated", ISOLATED_TESTS, CONTAINER_TESTS),
        ],
  },
});
