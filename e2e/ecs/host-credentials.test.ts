import { expect, it } from "vitest";
import { createQueue, endOf, outputOf, registerDefinition } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway([], { AWS_PROFILE: "real", AWS_SESSION_TOKEN: "real", AWS_CONFIG_FILE: "/real" });

async function variablesOfJob(environment) {
  const jobDefinition = await registerDefinition(slipway, { containerProperties: { environment } });
  const job = await endOf(slipway, await (await createQueue(slipway)).submit({ jobDefinition, script: "env" }));
  return Object.fromEntries((await outputOf(slipway, job.container)).map((line) => line.split("=", 2)));
}

it("leads a job's SDK neither to the instance's credentials nor to the user's, even with the dummy ones blanked", async () => {
  const variables = await variablesOfJob([{ name: "AWS_ACCESS_KEY_ID", value: "" }]);
  expect(variables).toMatchObject({
    AWS_EC2_METADATA_DISABLED: "true",
    HOME: expect.stringContaining(slipway.dataDir),
    AWS_CONFIG_FILE: `${variables.HOME}/.aws/config`,
    AWS_SHARED_CREDENTIALS_FILE: `${variables.HOME}/.aws/credentials`,
  });
  expect(Object.values(variables)).not.toContain("real");
});

it("lets a job's own variables win", async () => {
  const environment = [
    { name: "AWS_EC2_METADATA_DISABLED", value: "false" },
    { name: "HOME", value: "/own" },
  ];
  expect(await variablesOfJob(environment)).toMatchObject({
    AWS_EC2_METADATA_DISABLED: "false",
    AWS_CONFIG_FILE: "/own/.aws/config",
  });
});
