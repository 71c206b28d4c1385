import { AwsError } from "../errors.ts";
import { model } from "../generated/scheduler-model.ts";
import type { Operations, Shapes } from "../generated/scheduler-types.ts";
import { defineService } from "../service.ts";
import { memberOf } from "../text-values.ts";

export const schedulerService = defineService<Operations, Shapes>({
  signingName: "scheduler",
  model,
  maxBodyBytes: 1024 * 1024,
  resourceMembers: {
    Name: (name, input, operation) =>
      operation.endsWith("Group")
        ? `schedule-group/${name}`
        : `schedule/${memberOf(input, "GroupName") ?? "default"}/${name}`,
    ResourceArn: String,
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "ValidationException", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
});
