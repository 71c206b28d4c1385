import { INSTANCE_TYPES } from "../generated/instance-types.ts";
import type { Size } from "./size.ts";

interface InstanceType {
  architecture?: string;
  size?: Size;
}

const X86_FAMILIES = ["m6i", "c6i", "r6i", "c7i"];
/** The families behind each of Batch's keywords, as its API reference gives them. */
const BUNDLES = new Map([
  ["optimal", X86_FAMILIES],
  ["default_x86_64", X86_FAMILIES],
  ["default_arm64", ["m6g", "c6g", "r6g", "c7g"]],
]);
/** Batch offers neither burstable nor Mac instances. */
const NOT_OFFERED = /^(t\d|mac)/;

export const isBundle = (name: string) => BUNDLES.has(name);
export const familyOf = (name: string) => name.replace(/\..*/s, "");

let catalogue: Map<string, InstanceType[]> | undefined;

/** The types that a type's name, a family's or a keyword stands for. */
function typesNamed(name: string): InstanceType[] {
  catalogue ??= readCatalogue();
  return BUNDLES.get(name)?.flatMap(typesNamed) ?? catalogue.get(name) ?? [];
}

function readCatalogue(): Map<string, InstanceType[]> {
  const byName = new Map<string, InstanceType[]>();
  for (const row of INSTANCE_TYPES.split("\n")) {
    const [name = "", architecture, ...numbers] = row.split(" ");
    const [vcpus = 0, memoryMiB = 0, gpus = 0] = numbers.map(Number);
    const type = architecture ? { architecture, size: { milliVcpus: vcpus * 1000, memoryMiB, gpus } } : {};
    for (const key of [name, familyOf(name)]) byName.set(key, [...(byName.get(key) ?? []), type]);
  }
  return byName;
}

export const isOffered = (name: string) => !NOT_OFFERED.test(name) && typesNamed(name).length > 0;

export const architectureOf = (name: string) =>
  typesNamed(familyOf(name)).find(({ architecture }) => architecture)?.architecture;

/** Whether an instance type, family or keyword could hold a job. Where no size is known, only a lack of GPUs says no. */
export function mayHold(name: string, job: Size): boolean {
  const sizes = typesNamed(name).flatMap(({ size }) => size ?? []);
  if (sizes.length === 0) return job.gpus === 0 || /^[gp]/.test(name);
  // The system keeps some memory, so a job that asks for all of it does not fit.
  return sizes.some(
    ({ milliVcpus, memoryMiB, gpus }) => job.milliVcpus <= milliVcpus && job.memoryMiB < memoryMiB && job.gpus <= gpus,
  );
}
