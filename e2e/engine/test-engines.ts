// Runs the container tests alone, and says on what. Arguments go to vitest.
import { spawnSync } from "node:child_process";
import { engineName } from "./engine-name.ts";

const setting = `${await engineName()}, with Node ${process.versions.node} on ${process.platform}/${process.arch}`;
console.log(`Container tests on ${setting}`);
const vitest = ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, vitest, { stdio: "inherit" });
console.log(`${status === 0 ? "Passed" : "Failed"} on ${setting}`);
process.exitCode = status ?? 1;
