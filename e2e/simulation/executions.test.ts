import { expect, it } from "vitest";
import { simulateExecutions } from "./execution-scenario.ts";

const SEEDS = 12;

it(`ends every execution and submits each of its jobs once, in ${SEEDS} seeds`, async () => {
  const statuses = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { violation, executions } = await simulateExecutions(seed);
    expect(violation, `Replay: npm run simulate -- 1 ${seed}`).toBeUndefined();
    for (const { status } of executions) statuses.add(status);
  }
  expect([...statuses].sort()).toEqual(["ABORTED", "FAILED", "SUCCEEDED"]);
});
