import { AwsError } from "../errors.ts";
import { model } from "../generated/servicediscovery-model.ts";
import type { Operations, Shapes } from "../generated/servicediscovery-types.ts";
import { defineService, prefixedBy } from "../service.ts";

export const cloudMapService = defineService<Operations, Shapes>({
  signingName: "servicediscovery",
  model,
  maxBodyBytes: 128 * 1024,
  resourceMembers: {
    Id: (id, _input, operation) => `${operation.endsWith("Namespace") ? "namespace" : "service"}/${id}`,
    ServiceId: prefixedBy("service/"),
    ResourceARN: String,
  },
  refuse: ({ kind, message }) =>
    new AwsError(kind === "malformed" ? "SerializationException" : "InvalidInput", message),
  notBuilt: (message) => new AwsError("UnsupportedOperationException", message),
});
