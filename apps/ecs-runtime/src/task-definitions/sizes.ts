import { type Ecs, isFargateSize } from "@slipway/aws-protocol";
import { checkRange, invalid } from "../input-checks.ts";

const LEAST_MEMORY_MIB = 4;
const LEAST_TASK_CPU_UNITS = 128;
const MOST_TASK_CPU_UNITS = 196_608;
const INT32_MAX = 2 ** 31 - 1;

/** CPU units and MiB. NaN stands for text that is no size. */
export interface TaskSize {
  cpu?: number;
  memory?: number;
}

export type ContainerSize = Pick<Ecs.ContainerDefinition, "name" | "cpu" | "memory" | "memoryReservation">;

/** A whole number as it is, or a number of vCPUs or GB, each of which is 1024. */
function parseSize(text: string | undefined, inLargeUnits: RegExp): number | undefined {
  if (text === undefined) return undefined;
  const size = /^\d+$/.test(text) ? Number(text) : Number(inLargeUnits.exec(text)?.[1]) * 1024;
  return Number.isInteger(size) && size <= INT32_MAX ? size : Number.NaN;
}

export function parseTaskSize({ cpu, memory }: { cpu?: string; memory?: string }): TaskSize {
  return {
    cpu: parseSize(cpu, /^(\d+|\d*\.\d+) ?vcpu$/i),
    memory: parseSize(memory, /^(\d+|\d*\.\d+) ?gb$/i),
  };
}

/** These hold for a definition, and again after RunTask's overrides. A container's size of 0 means "not set". */
export function checkSize(task: TaskSize, containers: ContainerSize[]): void {
  const { cpu, memory } = task;
  if (cpu !== undefined && !(cpu >= LEAST_TASK_CPU_UNITS && cpu <= MOST_TASK_CPU_UNITS)) {
    throw invalid("Invalid 'cpu' setting for task.");
  }
  if (memory !== undefined && !(memory >= LEAST_MEMORY_MIB)) throw invalid("Invalid 'memory' setting for task.");
  for (const container of containers) checkContainerSize(container, memory);
  const total = (field: "cpu" | "memoryReservation") => containers.reduce((sum, sizes) => sum + (sizes[field] ?? 0), 0);
  if (cpu !== undefined && total("cpu") > cpu) {
    throw invalid("The sum of all container 'cpu' values cannot be greater than the value of the task 'cpu'.");
  }
  if (memory !== undefined && total("memoryReservation") > memory) {
    throw invalid(
      "The sum of all container 'memoryReservation' values cannot be greater than the value of the task 'memory'.",
    );
  }
}

function checkContainerSize(container: ContainerSize, taskMemory: number | undefined): void {
  const { name, cpu = 0, memory, memoryReservation } = container;
  const lead = `Invalid setting for container '${name}'.`;
  if (cpu < 0) throw invalid(`Invalid 'cpu' setting for container '${name}'.`);
  if (!memory && !memoryReservation && taskMemory === undefined) {
    throw invalid(`${lead} At least one of 'memory' or 'memoryReservation' must be specified.`);
  }
  for (const [field, size] of Object.entries({ memory, memoryReservation })) {
    if (!size) continue;
    if (size < LEAST_MEMORY_MIB)
      throw invalid(`${lead} '${field}' must be greater than or equal to ${LEAST_MEMORY_MIB}.`);
    if (taskMemory !== undefined && size > taskMemory) {
      throw invalid(`The '${field}' setting for container '${name}' is greater than for the task.`);
    }
  }
  if (memory && memoryReservation && memory < memoryReservation) {
    throw invalid(`${lead} 'memory' must be greater than or equal to 'memoryReservation'.`);
  }
}

export function checkFargateSize({ cpu, memory }: TaskSize): void {
  if (cpu === undefined) throw invalid("Fargate requires that 'cpu' be defined at the task level.");
  if (memory === undefined) throw invalid("Fargate requires that 'memory' be defined at the task level.");
  if (!isFargateSize(cpu, memory)) {
    throw invalid(
      `No Fargate configuration exists for given values: ${cpu} CPU, ${memory} memory. See the Amazon ECS documentation for the valid values.`,
    );
  }
}

export function checkEphemeralStorage(storage: Ecs.EphemeralStorage | undefined): void {
  checkRange("EphemeralStorage size in GiB", storage?.sizeInGiB, 21, 200);
}
