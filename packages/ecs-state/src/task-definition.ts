import {
  type Ecs,
  ecsService,
  formatArn,
  lastArnSegment,
  type Scope,
  scopeKey,
  scopeOfArn,
} from "@slipway/aws-protocol";
import { defineCollection, sortableNumber } from "@slipway/store";
import { z } from "zod";

const revisionSchema = z.object({
  arn: z.string(),
  /** As DescribeTaskDefinition returns it. Only its status and `deregisteredAt` ever change. */
  definition: ecsService.shape("TaskDefinition"),
  tags: z.array(ecsService.shape("Tag")),
});

const familySchema = z.object({
  /** A revision's ARN without the revision. */
  arn: z.string(),
  lastRevision: z.number(),
  activeRevisions: z.number(),
  /** All its revisions have been deleted. It is not listed, but its numbering goes on. */
  isEmpty: z.boolean().optional(),
});

export type TaskDefinitionRevision = z.infer<typeof revisionSchema>;
export type TaskDefinitionFamily = z.infer<typeof familySchema>;

export const familyArnOf = (scope: Scope, family: string) => formatArn("ecs", scope, `task-definition/${family}`);

export function splitTaskDefinitionArn(arn: string): { family: string; revision: number } {
  const [family = "", revision] = lastArnSegment(arn).split(":");
  return { family, revision: Number(revision) };
}

export const taskDefinitionIndexes = {
  /** Ordered by family, then revision. */
  revisions: (scope: Scope, status: Ecs.TaskDefinitionStatus) => `task-definitions:${status}:${scopeKey(scope)}`,
  /** Those that are DELETE_IN_PROGRESS, in every account and region. */
  deleting: "task-definitions:deleting",
  /** Ordered by name. A family is ACTIVE while any of its revisions is. */
  families: (scope: Scope, status: Ecs.TaskDefinitionFamilyStatus) => `families:${status}:${scopeKey(scope)}`,
};

/** How the orders of one family's revisions begin. A space sorts before every character of a name. */
export const revisionOrderPrefix = (family: string) => `${family} `;

export const taskDefinitions = defineCollection<TaskDefinitionRevision>({
  name: "task-definition",
  isReadOften: true,
  schema: revisionSchema,
  idOf: ({ arn }) => arn,
  indexes({ arn, definition: { status = "ACTIVE" } }) {
    const { family, revision } = splitTaskDefinitionArn(arn);
    const order = revisionOrderPrefix(family) + sortableNumber(revision);
    const listed = { index: taskDefinitionIndexes.revisions(scopeOfArn(arn), status), order };
    return status === "DELETE_IN_PROGRESS" ? [listed, { index: taskDefinitionIndexes.deleting }] : [listed];
  },
});

export const taskDefinitionFamilies = defineCollection<TaskDefinitionFamily>({
  name: "task-definition-family",
  schema: familySchema,
  idOf: ({ arn }) => arn,
  indexes: ({ arn, activeRevisions, isEmpty }) =>
    (isEmpty ? [] : (["ALL", activeRevisions > 0 ? "ACTIVE" : "INACTIVE"] as const)).map((status) => ({
      index: taskDefinitionIndexes.families(scopeOfArn(arn), status),
      order: lastArnSegment(arn),
    })),
});

/** A command of `NONE` switches the check off. */
export function healthCheckOf({ healthCheck }: Ecs.ContainerDefinition): Ecs.HealthCheck | undefined {
  return healthCheck?.command[0] === "NONE" ? undefined : healthCheck;
}
