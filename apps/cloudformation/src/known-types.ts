import type { ResourceType } from "@slipway/resource-types";
import type { ServiceModule } from "@slipway/service";

/** On AWS too, it exists only as an entry of its stack. */
const INERT_TYPE = "AWS::CDK::Metadata";

/** They come from the code, so every Slipway in one process has the same. */
const types = new Map<string, ResourceType>();

export async function loadResourceTypes(modules: ServiceModule[]): Promise<void> {
  for (const loaded of await Promise.all(modules.map((module) => module.resourceTypes?.()))) {
    for (const [name, type] of Object.entries(loaded?.resourceTypes ?? {})) types.set(name, type);
  }
}

/** Nothing for an inert type, and for one that Slipway does not have. */
export const typeNamed = (name: string) => types.get(name);

export const isSupported = (name: string) => types.has(name) || name === INERT_TYPE;
