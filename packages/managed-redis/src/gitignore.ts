import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Keeps stored secrets out of `git add -A`. A `.gitignore` that is there already may be the user's, and stays. */
export function ignoreInGit(folder: string, patterns: string[]): void {
  const path = join(folder, ".gitignore");
  // An empty one is what a full disk leaves.
  if (!statSync(path, { throwIfNoEntry: false })?.size) writeFileSync(path, `${patterns.join("\n")}\n`);
}
