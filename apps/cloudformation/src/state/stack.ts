import { type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import { defineCollection, joinKey, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { anyFields } from "../template/sections.ts";
import { UNFINISHED_STACKS } from "./unfinished.ts";

export const STACK_QUEUE = "stack";

const { shape } = cloudFormationService;
/** Pairs, since the keys are users' text. */
const pairs = z.array(z.tuple([z.string(), z.string()]));

/** A template with all that it takes from outside, fixed when the request came. */
export const deploymentSchema = z.object({
  id: z.string(),
  templateId: z.string(),
  description: z.string().optional(),
  parameters: z.array(
    z.object({ key: z.string(), value: z.string(), fromSsm: z.string().optional(), isHidden: z.boolean() }),
  ),
  /** By export name. One that was not found is in `missingImports`. */
  imports: pairs,
  missingImports: z.array(z.string()),
  /** The values of `{{resolve:ssm:...}}`. */
  references: pairs,
  skipsUnsupported: z.boolean(),
  tags: pairs,
  capabilities: z.array(shape("Capability")),
  notificationArns: z.array(z.string()),
  roleArn: z.string().optional(),
  rollbackConfiguration: shape("RollbackConfiguration").optional(),
  changeSetId: z.string().optional(),
});

/** What decides a resource's state at its service. Secrets are still references here. */
const settingsSchema = z.object({ properties: anyFields, stackTags: pairs });

const policySchema = z.enum(["Delete", "Retain", "RetainExceptOnCreate"]);

/** One physical resource. During a replacement, two share a logical id. */
const resourceSchema = z.object({
  /** Stored before the resource is made, and put on it as the owner's tag. */
  token: z.string(),
  logicalId: z.string(),
  type: z.string(),
  name: z.string(),
  id: z.string().optional(),
  attributes: anyFields,
  settings: settingsSchema,
  metadata: anyFields.optional(),
  deletionPolicy: policySchema,
  replacePolicy: policySchema,
  /** The tokens of the resources that must outlast it. */
  needs: z.array(z.string()),
  status: shape("ResourceStatus"),
  reason: z.string().optional(),
  updatedAtMs: z.number(),
  /** The last pass that has dealt with it. */
  pass: z.number(),
  isMade: z.boolean().optional(),
  /** It has no tags, and was seen to be absent just before it was made. */
  isClaimed: z.boolean().optional(),
  /** Its last update failed before any call that changes it. */
  isUntouched: z.boolean().optional(),
  /** Earlier settings of which some may still hold, since the updates away from them failed. */
  mayStillHave: z.array(settingsSchema).optional(),
  /** The token of the resource that it replaces. */
  replaces: z.string().optional(),
  /** It has left the stack, and the clean-up will delete it or let it be. */
  retired: z.enum(["delete", "keep"]).optional(),
  work: z
    .object({
      kind: z.enum(["create", "update", "delete"]),
      before: settingsSchema.optional(),
      beganAtMs: z.number(),
      /** The calls have been made, and only the waiting is left. */
      isSent: z.boolean().optional(),
    })
    .optional(),
});

const stackSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: shape("StackStatus"),
  reason: z.string().optional(),
  /** Counts changes of status. Each status in progress is one pass over the resources. */
  pass: z.number(),
  createdAtMs: z.number(),
  updatedAtMs: z.number().optional(),
  deletedAtMs: z.number().optional(),
  isProtected: z.boolean(),
  timeoutMinutes: z.number().optional(),
  deployment: deploymentSchema,
  resources: z.array(resourceSchema),
  outputs: z.array(shape("Output")),
  /** What a rollback returns to. */
  stable: z.object({ deployment: deploymentSchema, resources: z.array(resourceSchema) }).optional(),
  operation: z.object({
    /** The same for each retry of the call that began it. */
    callId: z.string().optional(),
    clientToken: z.string().optional(),
    changeSetId: z.string().optional(),
    beganAtMs: z.number(),
    onFailure: shape("OnFailure"),
    deletesNewOnRollback: z.boolean().optional(),
    /** Logical ids that a delete or a rollback passes over. */
    skipped: z.array(z.string()).optional(),
    isForced: z.boolean().optional(),
    /** What went wrong first. */
    failure: z.string().optional(),
  }),
  /** Of the newest event. Clients sort events by time, so no two share one. */
  eventAtMs: z.number(),
});

export type Deployment = z.infer<typeof deploymentSchema>;
export type Resource = z.infer<typeof resourceSchema>;
export type Settings = z.infer<typeof settingsSchema>;
export type Policy = z.infer<typeof policySchema>;
export type Stack = z.infer<typeof stackSchema>;

export const isUnfinished = ({ status }: Stack) => status.endsWith("_IN_PROGRESS") && status !== "REVIEW_IN_PROGRESS";

export const hiddenValues = ({ parameters }: Pick<Deployment, "parameters">) =>
  parameters.filter(({ isHidden }) => isHidden).flatMap(({ value, fromSsm = value }) => [value, fromSsm]);

export const stackIndexes = {
  all: (scope: Scope) => joinKey("stacks", scopeKey(scope)),
  live: (scope: Scope) => joinKey("stacks-live", scopeKey(scope)),
  named: (scope: Scope, name: string) => joinKey("stack-named", scopeKey(scope), name),
  importing: (scope: Scope, exportName: string) => joinKey("stacks-importing", scopeKey(scope), exportName),
};

function importedNames({ status, deployment, stable }: Stack): string[] {
  if (["REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE", "DELETE_COMPLETE"].includes(status)) return [];
  return [...new Map([...deployment.imports, ...(stable?.deployment.imports ?? [])]).keys()];
}

export const stacks = defineCollection({
  name: "stack",
  statusOf: ({ status }) => status,
  schema: stackSchema,
  idOf: ({ id }) => id,
  indexes(stack) {
    const scope = scopeOfArn(stack.id);
    const order = sortableNumber(stack.createdAtMs);
    const live = [{ index: stackIndexes.live(scope), order }, { index: stackIndexes.named(scope, stack.name) }];
    return [
      { index: stackIndexes.all(scope), order },
      ...(stack.status === "DELETE_COMPLETE" ? [] : live),
      ...(isUnfinished(stack) ? [{ index: UNFINISHED_STACKS }] : []),
      ...importedNames(stack).map((name) => ({ index: stackIndexes.importing(scope, name), order: stack.name })),
    ];
  },
  wakes: (stack, before) =>
    isUnfinished(stack) && stack.pass !== before?.pass ? [{ queue: STACK_QUEUE, id: stack.id }] : [],
});
