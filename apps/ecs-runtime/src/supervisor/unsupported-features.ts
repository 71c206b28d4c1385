import type { ContainerSource } from "./container-source.ts";

/** What a task may ask for and Slipway cannot give. To run it without these would give an untrue result. */
const UNSUPPORTED: Record<string, (source: ContainerSource) => unknown> = {
  secrets: ({ definition }) => definition.secrets?.length,
  environmentFiles: ({ definition, override }) => (override.environmentFiles ?? definition.environmentFiles)?.length,
};

export function unsupportedFeatureReason(source: ContainerSource): string | undefined {
  const feature = Object.entries(UNSUPPORTED).find(([, isUsed]) => isUsed(source))?.[0];
  return feature && `Slipway does not support ${feature}`;
}
