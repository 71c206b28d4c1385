import { isJsonObject, parseJson } from "@slipway/aws-protocol";

const MAX_DEPTH = 100;

/** Gives nothing unless the text is an object that is shallow enough to walk and write again. */
export function parseShallowObject(text: string): Record<string, unknown> | undefined {
  const value = parseJson(text);
  return isJsonObject(value) && isShallow(value, MAX_DEPTH) ? value : undefined;
}

function isShallow(value: unknown, depthLeft: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depthLeft > 0 && Object.values(value).every((member) => isShallow(member, depthLeft - 1));
}
