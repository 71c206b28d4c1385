import { expect, it } from "vitest";
import { hasProgram } from "../engine/programs.ts";
import { TestSlipway } from "../support/slipway.ts";
import { findProvider } from "./provider.ts";
import { TestTerraform } from "./test-terraform.ts";

function canRun() {
  if (!hasProgram("terraform", "the Terraform test")) return false;
  if (findProvider()) return true;
  process.stderr.write(
    "\n!! SKIPPED: the Terraform test, as the AWS provider is not here. " +
      "Set TERRAFORM_PLUGIN_DIR, or let `npm run test:acceptance` install it.\n",
  );
  return false;
}

it.runIf(canRun())("Terraform waits for a service, and then has an empty plan", { timeout: 300_000 }, async () => {
  await using slipway = new TestSlipway();
  const { ecs } = await slipway.start();
  const terraform = new TestTerraform(slipway, "e2e/terraform/short");
  await terraform.apply();
  expect((await ecs.describeServices({ services: ["worker"] })).services).toMatchObject([
    { runningCount: 1, deployments: [{ rolloutState: "COMPLETED" }] },
  ]);
  await terraform.expectEmptyPlan();
});
