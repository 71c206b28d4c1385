import fc from "fast-check";
import { expect, it } from "vitest";
import { ContainerError, RuntimeUnavailableError } from "../driver.ts";
import { aSpec } from "../test-support/containers.ts";
import { UlimitCeilings } from "./ulimit-ceilings.ts";

function onEngine(trial) {
  const tried = [];
  const warnings = [];
  const ceilings = new UlimitCeilings(
    async (_, { hard }) => trial(hard, tried.push(hard)),
    (message) => warnings.push(message),
  );
  const fit = async (soft, hard) => (await ceilings.fit(aSpec({ ulimits: [{ name: "memlock", soft, hard }] })))[0];
  return { fit, tried, warnings };
}

const granting = (most) => (hard) => {
  if (hard === -1 || hard > most) throw new ContainerError("error setting rlimit type 8: operation not permitted");
};

it("keeps a limit that is granted, and lowers any other to more than half of what is", () =>
  fc.assert(
    fc.asyncProperty(fc.nat(2 ** 20), fc.nat(2 ** 21), async (most, wanted) => {
      const { soft, hard } = await onEngine(granting(most)).fit(wanted, wanted);
      expect(soft).toBe(hard);
      if (wanted <= most) expect(hard).toBe(wanted);
      else expect(hard <= most && hard * 2 >= most).toBe(true);
    }),
  ));

it("lowers an unlimited one, with one search and one warning for all containers", async () => {
  const { fit, tried, warnings } = onEngine(granting(2 ** 23));
  expect(await Promise.all([fit(-1, -1), fit(5, -1)])).toMatchObject([
    { soft: 2 ** 23, hard: 2 ** 23 },
    { soft: 5, hard: 2 ** 23 },
  ]);
  expect(new Set(tried).size).toBe(tried.length);
  expect(warnings).toEqual([
    "The engine cannot grant the ulimit memlock=unlimited, so containers get at most 8388608.",
  ]);
});

it("lowers nothing for another refusal, and learns nothing from an outage", async () => {
  const { fit } = onEngine((_, tries) => {
    throw tries === 1 ? new RuntimeUnavailableError("away") : new ContainerError("no space left on device");
  });
  await expect(fit(9, 8)).rejects.toThrow("away");
  expect(await fit(9, 8)).toMatchObject({ soft: 9, hard: 8 });
});
