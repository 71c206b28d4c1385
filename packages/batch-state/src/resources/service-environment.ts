import { type Batch, type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { defineCollection } from "@slipway/store";
import { finderOf } from "./named-kind.ts";
import { type Having, recordSchema } from "./record-schema.ts";

const ALWAYS = ["state", "status", "tags"] as const;

export type ServiceEnvironment = Having<Batch.ServiceEnvironmentDetail, (typeof ALWAYS)[number]>;

/** By name. */
export const serviceEnvironmentsIndex = (scope: Scope) => `service-environments:${scopeKey(scope)}`;

export const serviceEnvironments = defineCollection<ServiceEnvironment>({
  name: "service-environment",
  schema: recordSchema("ServiceEnvironmentDetail", ALWAYS),
  idOf: (environment) => environment.serviceEnvironmentArn,
  indexes: ({ serviceEnvironmentArn }) => [{ index: serviceEnvironmentsIndex(scopeOfArn(serviceEnvironmentArn)) }],
});

export const findServiceEnvironment = finderOf("service-environment", serviceEnvironments);
