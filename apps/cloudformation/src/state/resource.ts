import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import { defineCollection, joinKey } from "@slipway/store";
import { z } from "zod";
import { anyFields } from "../template/sections.ts";

/** Pairs, since the keys are users' text. */
export const pairs = z.array(z.tuple([z.string(), z.string()]));

/** What decides a resource's state at its service. Secrets are still references here. */
const settingsSchema = z.object({ properties: anyFields, stackTags: pairs });

const policySchema = z.enum(["Delete", "Retain", "RetainExceptOnCreate"]);

/** What a deployment says of a resource. */
const definitionSchema = z.object({
  settings: settingsSchema,
  metadata: anyFields.optional(),
  deletionPolicy: policySchema,
  replacePolicy: policySchema,
  /** The tokens of the resources that must outlast it. */
  needs: z.array(z.string()),
});

/** One physical resource. During a replacement, two share a logical id. */
const resourceSchema = definitionSchema.extend({
  /** Stored before the resource is made, and put on it as the owner's tag. */
  token: z.string(),
  stackId: z.string(),
  logicalId: z.string(),
  type: z.string(),
  name: z.string(),
  id: z.string().optional(),
  attributes: anyFields,
  status: cloudFormationService.shape("ResourceStatus"),
  reason: z.string().optional(),
  updatedAtMs: z.number(),
  /** The last pass that has dealt with it. */
  pass: z.number(),
  /** Nothing was made for it, so this record is all that there is. */
  standIn: z.enum(["stored", "skipped"]).optional(),
  /** What a rollback returns it to. One that the update has added has none. */
  stable: definitionSchema.optional(),
  isMade: z.boolean().optional(),
  /** It was there before the stack took it, so no rollback deletes it. */
  isImported: z.boolean().optional(),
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

export type Resource = z.infer<typeof resourceSchema>;
export type Work = NonNullable<Resource["work"]>;
export type Settings = z.infer<typeof settingsSchema>;
export type Policy = z.infer<typeof policySchema>;

export const resourcesOfStack = (stackId: string) => joinKey("stack-resources", stackId);

export const stackResources = defineCollection({
  name: "stack-resource",
  schema: resourceSchema,
  idOf: ({ token }) => token,
  indexes: ({ stackId, logicalId }) => [{ index: resourcesOfStack(stackId), order: logicalId }],
});
