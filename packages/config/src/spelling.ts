import { distance } from "fastest-levenshtein";
import type { Definitions } from "./definitions.ts";

const PREFIX = "SLIPWAY_";

/** These are no settings. The client commands, the managed Redis, compose, the demo and the benchmark read them. */
const OTHER_VARIABLES = [
  "ENDPOINT",
  "REDIS_IMAGE",
  "UPSTREAM_IMAGE",
  "IMAGE",
  "DOCKER_SOCKET",
  "DEMO_IMAGE",
  "BENCH_ROUNDS",
];

export const flagOf = (name: string) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
export const variableOf = (name: string) => PREFIX + name.replace(/[A-Z]/g, "_$&").toUpperCase();

const lettersOf = (word: string) => word.toLowerCase().replace(/[\W_]/g, "");
const sorted = (word: string) => [...word].sort().join("");

/** The known word that was probably meant, whatever its case and separators. */
export function suggestionFor(word: string, known: string[]): string | undefined {
  const typed = lettersOf(word);
  const scored = known.flatMap((candidate) => {
    const wanted = lettersOf(candidate);
    const edits = distance(typed, wanted);
    const isSwap = edits === 2 && sorted(typed) === sorted(wanted);
    const isCutShort = typed.length >= 4 && wanted.startsWith(typed);
    return edits <= Math.min(3, wanted.length / 4) || isSwap || isCutShort ? [{ candidate, edits }] : [];
  });
  return scored.sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/**
 * The `SLIPWAY_` variables that nothing reads. One that is like none of ours is only `unknown`, since it may be
 * someone else's: Kubernetes, for one, names variables after services.
 */
export function unreadVariables(
  env: Record<string, string | undefined>,
  definitions: Definitions,
): { misspelt: string[]; unknown: string[] } {
  const known = [...[...definitions.keys()].map((name) => variableOf(name).slice(PREFIX.length)), ...OTHER_VARIABLES];
  const result = { misspelt: [] as string[], unknown: [] as string[] };
  for (const [variable, value] of Object.entries(env)) {
    const name = variable.slice(PREFIX.length);
    if (!variable.startsWith(PREFIX) || !value || known.includes(name)) continue;
    const meant = suggestionFor(name, known);
    if (meant) result.misspelt.push(`${variable} is not a setting (did you mean ${PREFIX}${meant}?)`);
    else result.unknown.push(variable);
  }
  return result;
}
