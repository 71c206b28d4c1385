import { expect, it } from "vitest";
import { sourceOf } from "./container-source.ts";
import { containerSpec } from "./container-spec.ts";

function specIn(scope, containerName, containerDefinitions, fields) {
  const containers = containerDefinitions.map(({ name }) => ({ name }));
  const task = { id: "1", clusterArn: `arn:aws:ecs:${scope}:cluster/c`, containers, ...fields };
  const volumes = [{ name: "v", efsVolumeConfiguration: { fileSystemId: "fs-1" } }];
  return containerSpec(sourceOf(task, { containerDefinitions, volumes }, { name: containerName }), {
    timeScale: 1,
    efs: [],
  });
}

it("keeps the namespaces and EFS volumes of accounts and regions apart", () => {
  const definitions = [{ name: "main", mountPoints: [{ sourceVolume: "v", containerPath: "/v" }] }];
  const connect = { serviceConnectNamespace: "shop", serviceConnectAliases: [] };
  const scopes = [
    "us-east-1:000000000000",
    "us-east-1:000000000000",
    "us-east-1:111111111111",
    "eu-west-1:000000000000",
  ];
  const specs = scopes.map((scope) => specIn(scope, "main", definitions, connect));
  expect(new Set(specs.map(({ discovery }) => discovery.namespace)).size).toBe(3);
  expect(new Set(specs.map(({ mounts }) => mounts[0].name)).size).toBe(3);
});

it("gives a name only to the container that has its port mapping, though another has the same port", () => {
  const definitions = ["web", "admin"].map((name) => ({ name, portMappings: [{ name, containerPort: 80 }] }));
  const serviceConnectAliases = [{ dnsName: "shop", port: 80, containerPort: 80, portName: "web" }];
  const aliasesOf = ({ name }) =>
    specIn("us-east-1:000000000000", name, definitions, { serviceConnectAliases }).discovery.aliases;
  expect(definitions.map(aliasesOf)).toEqual([["shop"], []]);
});

it.each([
  ["FARGATE", undefined, { soft: 65_535, hard: 65_535 }],
  ["EC2", undefined, { soft: 32_768, hard: 65_536 }],
  ["EC2", [{ name: "nofile", softLimit: 1, hardLimit: 2 }], { soft: 1, hard: 2 }],
])("limits the open files of a task on %s with the ulimits %j", (launchType, ulimits, limits) => {
  const spec = specIn("us-east-1:000000000000", "main", [{ name: "main", ulimits }], { launchType });
  expect(spec.ulimits).toEqual([{ name: "nofile", ...limits }]);
});
