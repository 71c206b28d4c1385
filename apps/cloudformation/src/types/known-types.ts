import type { ResourceType } from "@slipway/resource-types";
import type { ServiceModule } from "@slipway/service";
import { specificationOf } from "./specification.ts";
import { STORED_ONLY_TYPES } from "./stored-only.ts";

export const NESTED_STACK = "AWS::CloudFormation::Stack";
/** On AWS too, it exists only as an entry of its stack. */
export const CDK_METADATA = "AWS::CDK::Metadata";

/** They come from the code, so every Slipway in one process has the same. */
const types = new Map<string, ResourceType>();

export async function loadResourceTypes(modules: ServiceModule[]): Promise<void> {
  for (const loaded of await Promise.all(modules.map((module) => module.resourceTypes?.()))) {
    for (const [name, type] of Object.entries(loaded?.resourceTypes ?? {})) types.set(name, type);
  }
}

/** Nothing for a type that no service declares. */
export const typeNamed = (name: string) => types.get(name);

/** Whether a resource of this type is made, is only recorded, or fails its stack unless it is skipped. */
export function supportFor(name: string): "made" | "stored" | "none" {
  if (types.has(name) || name === NESTED_STACK) return "made";
  return STORED_ONLY_TYPES.has(name) || name === CDK_METADATA ? "stored" : "none";
}

/** Custom resources and other publishers' types are not in AWS's specification, so only their form can be checked. */
export function isTypeName(name: string): boolean {
  if (supportFor(name) !== "none" || specificationOf(name)) return true;
  return /^(Custom::[\w@-]{1,60}|(?![Aa][Ww][Ss]::)\w+::\w+::\w+(::MODULE)?)$/.test(name);
}
