import { expect, it } from "vitest";
import { createQueue, endOf } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway(["--log-level", "debug"]);
const lines = () => slipway.process.printed.stderr.split("\n").map((line) => line.replace(/^debug: \S+ /, ""));

it("logs each request with its caller, and each change of a job's and its task's status", async () => {
  const { jobId } = await endOf(slipway, await (await createQueue(slipway)).submit());
  await expect
    .poll(lines)
    .toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^POST \/v1\/submitjob 200 operation="SubmitJob" account="0+" region="us-east-1" ms=/),
        expect.stringMatching(/^POST \/ 200 operation="RunTask" .*caller="batch"/),
        expect.stringMatching(/^task \w+ -> STOPPED id=/),
        expect.stringMatching(new RegExp(`^job \\w+ -> SUCCEEDED id="${jobId}"$`)),
      ]),
    );
});

it("loads a service at its first request", async () => {
  expect(lines()).not.toContain("Loaded ssm");
  const headers = { "x-amz-target": "AmazonSSM.DescribeParameters" };
  expect((await fetch(slipway.url, { method: "POST", headers, body: "{}" })).status).toBe(200);
  await expect.poll(lines).toContain("Loaded ssm");
  expect(lines()).not.toContain("Loaded ec2");
});
