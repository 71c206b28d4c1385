import { defineConfig } from "vitest/config";

const testsEndingIn = (ending: string) => [`{apps,packages}/*/src/**/*${ending}`, `e2e/**/*${ending}`];
const containerTests = testsEndingIn(".docker.test.ts");

export default defineConfig({
  test: {
    // `npm run with-engine` sets TEST_ENGINE. Container tests run apart, so that an engine is up only for them.
    include: process.env.TEST_ENGINE ? containerTests : testsEndingIn(".test.ts"),
    exclude: ["**/node_modules/**", ...(process.env.TEST_ENGINE ? [] : containerTests)],
    setupFiles: ["e2e/support/setup.ts"],
    env: { AWS_EC2_METADATA_DISABLED: "true", AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" },
    // Generous, since no test measures speed: these only end a test that hangs.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 45_000, interval: 25 } },
    maxWorkers: 3,
  },
});
