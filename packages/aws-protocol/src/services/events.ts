import { AwsError } from "../errors.ts";
import { model } from "../generated/events-model.ts";
import type { Operations, Shapes } from "../generated/events-types.ts";
import { defineService, prefixedBy } from "../service.ts";

export const eventsService = defineService<Operations, Shapes>({
  signingName: "events",
  model,
  maxBodyBytes: 2 * 1024 * 1024,
  resourceMembers: {
    Rule: prefixedBy("rule/"),
    EventBusName: prefixedBy("event-bus/"),
    ResourceARN: String,
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
});
