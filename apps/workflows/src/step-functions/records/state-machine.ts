import { scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { stepFunctionsService } from "@slipway/aws-protocol/stepfunctions";
import { defineCollection, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { cleanUp, DELETING_MACHINES } from "../queues.ts";

const { shape } = stepFunctionsService;
const tagsSchema = z.array(shape("Tag"));

/** A state machine as it was at one time. It never changes, and is kept while anything names it. */
const revisionSchema = z.object({
  id: z.string(),
  definition: z.string(),
  roleArn: z.string(),
  loggingConfiguration: shape("LoggingConfiguration"),
  tracingConfiguration: shape("TracingConfiguration"),
  encryptionConfiguration: shape("EncryptionConfiguration"),
  /** AWS shows no id for the first. */
  isFirst: z.boolean(),
  createdAtMs: z.number(),
});
export type Revision = z.infer<typeof revisionSchema>;

export const revisions = defineCollection<Revision>({
  name: "state-machine-revision",
  schema: revisionSchema,
  idOf: ({ id }) => id,
});
export const usersOfRevision = (id: string) => `revision-users:${id}`;

const machineSchema = z.object({
  arn: z.string(),
  name: z.string(),
  type: shape("StateMachineType"),
  status: shape("StateMachineStatus"),
  revisionId: z.string(),
  lastVersion: z.number(),
  tags: tagsSchema,
  createdAtMs: z.number(),
});
export type Machine = z.infer<typeof machineSchema>;

export const machinesIn = (scope: string) => `state-machines:${scope}`;

export const machines = defineCollection<Machine>({
  name: "state-machine",
  schema: machineSchema,
  idOf: ({ arn }) => arn,
  indexes: ({ arn, name, status, revisionId }) => [
    { index: machinesIn(scopeKey(scopeOfArn(arn))), order: name },
    { index: usersOfRevision(revisionId) },
    ...(status === "DELETING" ? [{ index: DELETING_MACHINES }] : []),
  ],
  wakes: ({ arn, status, revisionId }, before) => [
    ...(status === "DELETING" ? [cleanUp("machine", arn)] : []),
    ...(before && before.revisionId !== revisionId ? [cleanUp("revision", before.revisionId)] : []),
  ],
});

const versionSchema = z.object({
  machineArn: z.string(),
  number: z.number(),
  revisionId: z.string(),
  description: z.string().optional(),
  createdAtMs: z.number(),
});
export type Version = z.infer<typeof versionSchema>;

export const versionsOf = (machineArn: string) => `state-machine-versions:${machineArn}`;

export const versions = defineCollection<Version>({
  name: "state-machine-version",
  schema: versionSchema,
  idOf: ({ machineArn, number }) => `${machineArn}:${number}`,
  indexes: ({ machineArn, number, revisionId }) => [
    { index: versionsOf(machineArn), order: sortableNumber(number) },
    { index: usersOfRevision(revisionId) },
  ],
});

const aliasSchema = z.object({
  machineArn: z.string(),
  name: z.string(),
  description: z.string().optional(),
  routes: z.array(shape("RoutingConfigurationListItem")),
  createdAtMs: z.number(),
  updatedAtMs: z.number(),
});
export type Alias = z.infer<typeof aliasSchema>;

export const aliasesOf = (machineArn: string) => `state-machine-aliases:${machineArn}`;

export const aliases = defineCollection<Alias>({
  name: "state-machine-alias",
  schema: aliasSchema,
  idOf: ({ machineArn, name }) => `${machineArn}:${name}`,
  indexes: ({ machineArn, createdAtMs }) => [{ index: aliasesOf(machineArn), order: sortableNumber(createdAtMs) }],
});

const activitySchema = z.object({
  arn: z.string(),
  name: z.string(),
  encryptionConfiguration: shape("EncryptionConfiguration"),
  tags: tagsSchema,
  createdAtMs: z.number(),
});
export type Activity = z.infer<typeof activitySchema>;

export const activitiesIn = (scope: string) => `activities:${scope}`;

export const activities = defineCollection<Activity>({
  name: "activity",
  schema: activitySchema,
  idOf: ({ arn }) => arn,
  indexes: ({ arn, name }) => [{ index: activitiesIn(scopeKey(scopeOfArn(arn))), order: name }],
});
