import { describe, expect, it } from "vitest";
import { simulateServices } from "./service-scenario.ts";

const SEEDS_PER_TEST = 10;

it.each([1, 11])(
  `keeps services within bounds until they converge, in ${SEEDS_PER_TEST} seeds from %i`,
  async (first) => {
    for (let seed = first; seed < first + SEEDS_PER_TEST; seed++) {
      expect((await simulateServices(seed)).violation, `Replay: npm run simulate -- 1 ${seed}`).toBeUndefined();
    }
  },
);

const misreading = (pattern, replacement) => ({
  backend: ({ read }) => ({
    read: async (keys) => (await read(keys)).map((stored) => stored?.replaceAll(pattern, replacement) ?? null),
  }),
});
const dropping = (part, isDropped) => ({
  backend: ({ commit }) => ({
    commit: (given) => commit({ ...given, [part]: given[part].filter((each) => !isDropped(each)) }),
  }),
});

it.each([547, 5589])("converges in seed %i, where a bad update lands after the storm", async (seed) => {
  expect((await simulateServices(seed)).violation).toBeUndefined();
});

describe("catches a planted bug", () => {
  it.each([
    ["the maximum is ignored", "too many tasks", misreading(/"maximumPercent":\d+/g, '"maximumPercent":400')],
    [
      "the minimum is ignored",
      "too few tasks",
      misreading(/"minimumHealthyPercent":\d+/g, '"minimumHealthyPercent":0'),
    ],
    ["failures are forgotten", "breaker never tripped", misreading(/"failedTasks":\d+/g, '"failedTasks":-9')],
    [
      "two controllers ignore each other",
      "too many tasks",
      dropping("guards", ({ key }) => key.startsWith("service:")),
    ],
    [
      "readiness goes by the clock alone",
      "ready though dead",
      misreading(/"lastStatus":"RUNNING","desiredStatus"/g, '"runningCheck":"passed",$&'),
    ],
    ["a service's timers are lost", "never converged", dropping("writes", ({ key }) => key === "outbox:service")],
  ])("where %s: %s", async (_bug, kind, planted) => {
    let caught;
    for (let seed = 1; seed <= 200 && caught !== kind; seed++)
      caught = (await simulateServices(seed, planted)).violation?.kind;
    expect(caught).toBe(kind);
  });
});
