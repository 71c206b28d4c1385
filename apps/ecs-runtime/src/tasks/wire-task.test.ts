import { expect, it } from "vitest";
import { toWireTasks } from "./wire-task.ts";

const ports = [{ containerPort: 80, hostPort: 32_768, protocol: "tcp" }];
const reader = {
  getMany: async (_collection, arns) =>
    arns.map((arn) => ({ arn, definition: { ephemeralStorage: { sizeInGiB: 50 } } })),
};

async function onTheWire(fields, container = {}) {
  const task = {
    id: "1".repeat(32),
    clusterArn: "arn:aws:ecs:us-east-1:000000000000:cluster/default",
    taskDefinitionArn: "arn:aws:ecs:us-east-1:000000000000:task-definition/web:1",
    launchType: "EC2",
    createdAtMs: 1_001,
    containers: [{ name: "main", uuid: "u", cpu: 0, ...container }],
    ...fields,
  };
  return JSON.parse(JSON.stringify(await toWireTasks(reader, [task], { withTags: false })))[0];
}

it("keeps an exit code of 0 and the milliseconds of times, and leaves out an empty reason", async () => {
  const task = await onTheWire({ startedAtMs: 2_002, stoppedAtMs: 3_003 }, { exitCode: 0, reason: "" });
  expect(task).toMatchObject({ createdAt: 1.001, startedAt: 2.002, stoppedAt: 3.003, containers: [{ exitCode: 0 }] });
  expect(task.containers[0]).not.toHaveProperty("reason");
});

it("shows an awsvpc task's attachment with only its subnet until it has an address", async () => {
  const networkConfiguration = { awsvpcConfiguration: { subnets: ["s"] } };
  expect((await onTheWire({ networkConfiguration })).attachments).toMatchObject([
    { status: "PRECREATED", details: [{ name: "subnetId", value: "s" }] },
  ]);
  const { attachments, containers } = await onTheWire(
    { networkConfiguration, privateIpv4Address: "10.0.0.2" },
    { ports },
  );
  expect(Object.fromEntries(attachments[0].details.map(({ name, value }) => [name, value]))).toEqual({
    subnetId: "s",
    networkInterfaceId: `eni-${"1".repeat(17)}`,
    macAddress: expect.stringMatching(/^02(:[0-9a-f]{2}){5}$/),
    privateDnsName: "ip-10-0-0-2.ec2.internal",
    privateIPv4Address: "10.0.0.2",
  });
  expect(containers[0].networkBindings).toEqual([{ bindIP: "127.0.0.1", ...ports[0] }]);
});

it("takes a Fargate task's storage from its override, else its definition", async () => {
  const storageOf = async (overrides) => (await onTheWire({ launchType: "FARGATE", overrides })).ephemeralStorage;
  expect(await storageOf(undefined)).toEqual({ sizeInGiB: 50 });
  expect(await storageOf({ ephemeralStorage: { sizeInGiB: 70 } })).toEqual({ sizeInGiB: 70 });
});

it("shows a zone, and connectivity once the task has started", async () => {
  const connected = { availabilityZone: "us-east-1a", connectivity: "CONNECTED", connectivityAt: 2 };
  expect(await onTheWire({ startedAtMs: 2_000 })).toMatchObject(connected);
  expect(await onTheWire({})).not.toHaveProperty("connectivity");
});
