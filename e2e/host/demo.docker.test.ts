import { expect, it } from "vitest";
import { launch, ROOT } from "../support/process.ts";
import { ON_DOCKER } from "../support/slipway.ts";

it("the demo runs both jobs in containers when an engine answers", async () => {
  const demo = launch([process.execPath, "--import", "tsx", "e2e/demo/main.ts"], { cwd: ROOT, env: ON_DOCKER });
  const { code, stdout, stderr } = await demo.exited;
  // An engine that is itself in a container may allow fewer open files than AWS does.
  const complaints = stderr.replace(/^warning: The engine cannot grant the ulimit nofile=.*\n/m, "");
  expect({ code, complaints }).toEqual({ code: 0, complaints: "" });
  expect(stdout).toMatch(/^Runtime: .*\. Jobs run in containers\.$/m);
  expect(stdout).toMatch(/ SUCCEEDED\n {2}log +Hello from job [\w-]{36}\n {2}exit code +0\n/);
  expect(stdout).toMatch(/ FAILED\n {2}log +Something went wrong\n {2}exit code +7\n/);
});
