import { expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

const ARN = "arn:aws:batch:us-east-1:000000000000:scheduling-policy/";

const read = async (arn) => (await slipway.batch.describeSchedulingPolicies({ arns: [arn] })).schedulingPolicies;
const shares = (...names) => ({ shareDistribution: names.map((shareIdentifier) => ({ shareIdentifier })) });

it("reads a bare policy back with AWS's defaults, and keeps its name taken", async () => {
  const name = uniqueName("bare");
  expect(await slipway.batch.createSchedulingPolicy({ name })).toMatchObject({ name, arn: ARN + name });
  const fairsharePolicy = { shareDecaySeconds: 0, computeReservation: 0, shareDistribution: [] };
  expect(await read(ARN + name)).toEqual([{ name, arn: ARN + name, fairsharePolicy, tags: {} }]);
  expect(await refusal(slipway.batch.createSchedulingPolicy({ name }))).toEqual({
    name: "ClientException",
    status: 409,
    message: "Object already exists",
  });
});

it("updates the members that are sent, and deletes", async () => {
  const shareDistribution = [{ shareIdentifier: "A*", weightFactor: 0.0001 }, { shareIdentifier: "B" }];
  const fairsharePolicy = { shareDecaySeconds: 3600, computeReservation: 50, shareDistribution };
  const { arn } = await slipway.batch.createSchedulingPolicy({ name: uniqueName("full"), fairsharePolicy });
  await slipway.batch.updateSchedulingPolicy({ arn, fairsharePolicy: { computeReservation: 0 } });
  expect((await read(arn))[0].fairsharePolicy).toEqual({ ...fairsharePolicy, computeReservation: 0 });

  await slipway.batch.deleteSchedulingPolicy({ arn });
  await slipway.batch.deleteSchedulingPolicy({ arn });
  expect(await read(arn)).toEqual([]);
  expect((await refusal(slipway.batch.updateSchedulingPolicy({ arn }))).message).toBe(`${arn} does not exist`);
});

it("lists one account's policies by name, a page at a time", async () => {
  const { batch } = slipway.as({ account: "111111111111" });
  const [c, a, b] = await Promise.all(["c", "a", "b"].map((name) => batch.createSchedulingPolicy({ name })));
  const first = await batch.listSchedulingPolicies({ maxResults: 2 });
  const second = await batch.listSchedulingPolicies({ nextToken: first.nextToken });
  expect(first.schedulingPolicies).toEqual([{ arn: a.arn }, { arn: b.arn }]);
  expect(second.schedulingPolicies).toEqual([{ arn: c.arn }]);
  expect(second.nextToken).toBeUndefined();
  expect(await read(a.arn)).toEqual([]);
});

it.each([
  ["shareDecaySeconds must be between", { fairsharePolicy: { shareDecaySeconds: 604_801 } }],
  ["computeReservation must be between", { fairsharePolicy: { computeReservation: 100 } }],
  [
    "weightFactor must be between",
    { fairsharePolicy: { shareDistribution: [{ shareIdentifier: "A", weightFactor: 0 }] } },
  ],
  ["shareIdentifier must be", { fairsharePolicy: shares("A*B") }],
  ["UserA* and UserA1 overlap", { fairsharePolicy: shares("UserA1", "UserA*") }],
  ["A and A overlap", { fairsharePolicy: shares("A", "A") }],
  ["at most 500", { fairsharePolicy: shares(...Array.from({ length: 501 }, (_, i) => `s${i}`)) }],
  ["Only one of", { fairsharePolicy: {}, quotaSharePolicy: { idleResourceAssignmentStrategy: "FIFO" } }],
])("refuses with '%s', on create and on update", async (text, settings) => {
  const name = uniqueName("refused");
  const expected = { name: "ClientException", message: expect.stringContaining(text) };
  expect(await refusal(slipway.batch.createSchedulingPolicy({ name, ...settings }))).toMatchObject(expected);
  const { arn } = await slipway.batch.createSchedulingPolicy({ name });
  const before = await read(arn);
  expect(await refusal(slipway.batch.updateSchedulingPolicy({ arn, ...settings }))).toMatchObject(expected);
  expect(await read(arn)).toEqual(before);
});
