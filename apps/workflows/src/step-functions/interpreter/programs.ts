import { parseJson } from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { type Definition, Program } from "../language/definition.ts";
import { type Revision, revisions } from "../records/state-machine.ts";

const MOST_KEPT = 32;
/** A revision never changes, so what was parsed stays true. */
const kept = new Map<string, Revision & { program: Program }>();

export async function loadProgram(reader: Reader, revisionId: string): Promise<Revision & { program: Program }> {
  let loaded = kept.get(revisionId);
  if (!loaded) {
    const revision = await reader.get(revisions, revisionId);
    if (!revision) throw new Error(`The revision ${revisionId} is not stored`);
    loaded = { ...revision, program: new Program(parseJson(revision.definition) as Definition) };
    if (kept.size === MOST_KEPT) kept.clear();
    kept.set(revisionId, loaded);
  }
  return loaded;
}
