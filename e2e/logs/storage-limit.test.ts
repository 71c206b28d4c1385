import { expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { allOutputOf, createQueue, endOf } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway(["--max-log-storage-mib", "1"]);

it("refuses PutLogEvents once storage is full, keeps a job's last lines, and has room again after a delete", async () => {
  const { logs } = slipway;
  const stream = (logGroupName) => ({ logGroupName, logStreamName: "stream" });
  const put = (group, message) =>
    logs.putLogEvents({ ...stream(group), logEvents: [{ timestamp: Date.now(), message }] });
  for (const logGroupName of ["large", "small"]) {
    await logs.createLogGroup({ logGroupName });
    await logs.createLogStream(stream(logGroupName));
  }
  for (let count = 0; count < 5; count++) await put("large", "x".repeat(250_000));
  expect(await refusal(put("small", "one more"))).toMatchObject({
    name: "ServiceQuotaExceededException",
    message: expect.stringContaining("--max-log-storage-mib"),
  });

  const job = await endOf(slipway, await (await createQueue(slipway)).submit({ script: "seq 5000" }));
  const lines = await allOutputOf(slipway, job.container);
  expect([job.status, lines.at(-1)]).toEqual(["SUCCEEDED", "5000"]);
  expect(lines[0]).toContain(`[slipway] ${5001 - lines.length} earlier lines were cut from this stream.`);

  await logs.deleteLogStream(stream("large"));
  await put("small", "one more");
  expect(await allOutputOf(slipway, stream("small"), "small")).toEqual(["one more"]);
});
