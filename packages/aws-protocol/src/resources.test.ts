import { expect, it } from "vitest";
import { createApi } from "./api.ts";
import { batchService } from "./services/batch.ts";
import { eventsService } from "./services/events.ts";
import { ssmService } from "./services/ssm.ts";

const scope = { account: "111122223333", region: "eu-west-1" };
const arnOf = (service, resource) => `arn:aws:${service.signingName}:eu-west-1:111122223333:${resource}`;
const BUS_ARN = arnOf(eventsService, "event-bus/b");

it.each([
  ["DeleteRule", eventsService, { Name: "r" }, ["rule/r"]],
  ["PutRule", eventsService, { Name: "r", EventBusName: "default" }, ["rule/r", "event-bus/default"]],
  ["DescribeRule", eventsService, { Name: "r", EventBusName: "b" }, ["rule/b/r", "event-bus/b"]],
  ["ListTargetsByRule", eventsService, { Rule: "r", EventBusName: BUS_ARN }, ["rule/b/r", "event-bus/b"]],
  ["DeleteEventBus", eventsService, { Name: "b" }, ["event-bus/b"]],
  ["GetParameters", ssmService, { Names: ["/a/b:3", "c:live"] }, ["parameter/a/b", "parameter/c"]],
  ["ListTagsForResource", ssmService, { ResourceType: "Parameter", ResourceId: "/a" }, ["parameter/a"]],
  ["CreateSchedulingPolicy", batchService, { name: "p" }, ["scheduling-policy/p"]],
  ["CreateConsumableResource", batchService, { consumableResourceName: "c" }, ["consumable-resource/c"]],
])("names the resources of %s for authorize", async (operation, service, input, resources) => {
  let named;
  const authorize = (access) => {
    named = access.resources();
  };
  await createApi({ service, handlers: () => async () => ({}), authorize })(operation, () => input, { scope });
  expect(named).toEqual(resources.map((resource) => arnOf(service, resource)));
});
