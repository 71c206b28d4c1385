import { ContainerError } from "@slipway/drivers";
import { expect, it, vi } from "vitest";
import { forwardNames } from "./service-names.ts";

function sourceWith(healthStatus) {
  const container = { name: "web", healthStatus };
  const serviceConnectAliases = [{ dnsName: "api", port: 80, containerPort: 8080, portName: "http" }];
  return {
    task: {
      id: "1",
      clusterArn: "arn:aws:ecs:us-east-1:000000000000:cluster/c",
      containers: [container],
      serviceConnectAliases,
    },
    container,
    definition: { portMappings: [{ name: "http", containerPort: 8080 }] },
  };
}

const running = (health) => ({ status: "running", address: "10.0.0.2", health });
const FORWARDER = expect.objectContaining({
  alias: "api",
  address: "10.0.0.2",
  routes: [{ port: 80, containerPort: 8080 }],
});

it.each([
  ["runs with no check", undefined, running(), FORWARDER],
  ["has yet to pass its check", "UNKNOWN", running(), undefined],
  ["turns healthy", "UNKNOWN", running("HEALTHY"), FORWARDER],
  ["turns unhealthy", "HEALTHY", running("UNHEALTHY"), undefined],
  ["exits", undefined, { status: "exited" }, undefined],
])("sets or removes the forwarder of a container that %s", async (_name, recordedHealth, state, forwarder) => {
  const setForwarder = vi.fn();
  await forwardNames({ setForwarder }, sourceWith(recordedHealth), state);
  expect(setForwarder.mock.calls).toEqual([["1-0-forwarder-0", forwarder]]);
});

it("gives a refusal as the task's reason, and passes on an outage", async () => {
  const failing = (error) => forwardNames({ setForwarder: () => Promise.reject(error) }, sourceWith(), running());
  expect(await failing(new ContainerError("no address left"))).toMatch(
    /^ResourceInitializationError: .*no address left/,
  );
  await expect(failing(new Error("away"))).rejects.toThrow("away");
});
