// What AWS publishes: its managed policies, and the kinds of resource that each action takes.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** Read at first use. Only the entries that are asked for stay in memory. */
function table(name: string): (key: string) => string | undefined {
  const found = new Map<string, string | undefined>();
  return (wanted) => {
    const key = wanted.toLowerCase();
    if (!found.has(key)) {
      const lines = gunzipSync(readFileSync(new URL(`./generated/${name}.tsv.gz`, import.meta.url)));
      const start = lines.indexOf(`\n${key}\t`);
      found.set(
        key,
        start < 0 ? undefined : lines.toString("utf8", lines.indexOf("\t", start) + 1, lines.indexOf("\n", start + 1)),
      );
    }
    return found.get(key);
  };
}

/** By the policy's name. */
export const awsManagedPolicy = table("managed-policies");
const actionResources = table("action-resources");

/** Patterns of ARNs. There are none for an action that takes only `*`, and nothing for one that IAM does not have. */
export function resourcePatternsOf(action: string): string[] | undefined {
  const json = actionResources(action);
  return json === undefined ? undefined : JSON.parse(json);
}
