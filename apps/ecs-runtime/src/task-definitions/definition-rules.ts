import type { Ecs } from "@slipway/aws-protocol";
import { checkCount, checkName, firstRepeat, invalid } from "../input-checks.ts";
import { checkContainer } from "./container-rules.ts";
import { checkDependencies } from "./dependency-rules.ts";
import { checkFargate } from "./fargate-rules.ts";
import { checkPorts } from "./port-rules.ts";
import { checkEphemeralStorage, checkSize, parseTaskSize } from "./sizes.ts";

const MOST_BYTES = 64 * 1024;
const MOST_CONTAINERS = 10;

export function checkDefinition(definition: Ecs.RegisterTaskDefinitionRequest): void {
  const { containerDefinitions: containers, networkMode = "bridge", requiresCompatibilities = [] } = definition;
  // First, since it bounds the work of every later rule.
  const bytes = Buffer.byteLength(JSON.stringify(definition));
  if (bytes > MOST_BYTES) throw invalid(`Actual length: '${bytes}'. Max allowed length is '${MOST_BYTES}' bytes.`);
  checkName("Family", definition.family);
  if (containers.length === 0) throw invalid("Container list cannot be empty.");
  if (containers.length > MOST_CONTAINERS) throw invalid(`Too many containers. The limit is ${MOST_CONTAINERS}.`);
  checkVolumes(definition.volumes ?? []);
  for (const container of containers) checkContainer(container, definition);
  const repeated = firstRepeat(containers.map(({ name }) => name));
  if (repeated) throw invalid(`Duplicate container name '${repeated}'. Container names must be unique.`);
  if (containers.every(({ essential }) => essential === false)) {
    throw invalid("Task definition doesn't have any essential container.");
  }
  checkDependencies(containers);
  checkPorts(containers, networkMode);
  checkCount("placementConstraints", definition.placementConstraints, 10);
  checkEphemeralStorage(definition.ephemeralStorage);

  const size = parseTaskSize(definition);
  // Fargate's own words are the clearer ones for a size that is missing, but not for one that cannot be read.
  if (Number.isNaN(size.cpu) || Number.isNaN(size.memory)) checkSize(size, containers);
  if (requiresCompatibilities.includes("FARGATE")) checkFargate(definition);
  checkSize(size, containers);
  if (requiresCompatibilities.includes("EXTERNAL") && networkMode === "awsvpc") {
    throw invalid("EXTERNAL compatible task definitions do not support network mode 'awsvpc'.");
  }
}

function checkVolumes(volumes: Ecs.Volume[]): void {
  for (const { name } of volumes) checkName("Volume.name", name);
  const repeated = firstRepeat(volumes.map(({ name }) => name));
  if (repeated) throw invalid(`Duplicate volume name '${repeated}'. Volume names must be unique.`);
}
