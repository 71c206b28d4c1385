import { parseArn } from "../arn.ts";
import { AwsError } from "../errors.ts";
import { model } from "../generated/events-model.ts";
import type { Operations, Shapes } from "../generated/events-types.ts";
import { defineService, prefixedBy } from "../service.ts";
import { memberOf } from "../text-values.ts";

const eventBus = prefixedBy("event-bus/");

function rule(name: string, input: unknown): string {
  const reference = String(memberOf(input, "EventBusName") ?? "default");
  const bus = parseArn(reference)?.resource.replace(/^event-bus\//, "") ?? reference;
  return bus === "default" ? `rule/${name}` : `rule/${bus}/${name}`;
}

export const eventsService = defineService<Operations, Shapes>({
  signingName: "events",
  model,
  maxBodyBytes: 2 * 1024 * 1024,
  resourceMembers: {
    Name: (name, input, operation) => (operation.endsWith("Rule") ? rule(name, input) : eventBus(name)),
    Rule: rule,
    EventBusName: eventBus,
    ResourceARN: String,
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
});
