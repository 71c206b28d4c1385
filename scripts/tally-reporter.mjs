import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** In the folder where vitest ran. Turbo caches a package's with its tests, so that those are still counted. */
export const TALLY_FILE = ".turbo/tally.json";

/** A vitest reporter that writes `{ passed, failed }` to TALLY_FILE. An error outside any test counts as a failure. */
export default class TallyReporter {
  onTestRunEnd(modules, unhandledErrors) {
    const count = (state) => modules.flatMap(({ children }) => [...children.allTests(state)]).length;
    const suites = modules.flatMap((module) => [module, ...module.children.allSuites()]);
    const broken = suites.filter((suite) => suite.errors().length > 0);
    const failed = count("failed") + broken.length + unhandledErrors.length;
    mkdirSync(dirname(TALLY_FILE), { recursive: true });
    writeFileSync(TALLY_FILE, JSON.stringify({ passed: count("passed"), failed }));
  }
}
