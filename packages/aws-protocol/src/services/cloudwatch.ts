import { AwsError } from "../errors.ts";
import { model } from "../generated/cloudwatch-model.ts";
import type { Operations, Shapes } from "../generated/cloudwatch-types.ts";
import { defineService } from "../service.ts";

export const cloudWatchService = defineService<Operations, Shapes>({
  signingName: "monitoring",
  model,
  maxBodyBytes: 1024 * 1024,
  errorShapes: {
    InvalidFormat: "InvalidFormatFault",
    InvalidParameterCombination: "InvalidParameterCombinationException",
    InvalidParameterValue: "InvalidParameterValueException",
    LimitExceeded: "LimitExceededFault",
    MissingParameter: "MissingRequiredParameterException",
    ValidationError: "ValidationException",
  },
  refuse: ({ kind, message }) => new AwsError(kind === "missing" ? "MissingParameter" : "ValidationError", message),
  notBuilt: (message) => new AwsError("InvalidAction", message),
});
