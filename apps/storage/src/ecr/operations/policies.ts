import { AwsError, isJsonObject, parseJson } from "@slipway/aws-protocol";
import { z } from "zod";
import type { Operation } from "../operation.ts";
import { describe, invalid, nameIn, type Repository, requireRepository, toNamed } from "../repository.ts";
import { changeRepository } from "./change-repository.ts";

const lifecycleSchema = z.object({
  rules: z
    .array(
      z.object({
        rulePriority: z.int().min(1),
        selection: z.object({
          tagStatus: z.enum(["tagged", "untagged", "any"]),
          countType: z.string(),
          countNumber: z.int().min(1),
        }),
        action: z.object({ type: z.enum(["expire", "transition"]) }),
      }),
    )
    .min(1)
    .max(50)
    .refine((rules) => new Set(rules.map(({ rulePriority }) => rulePriority)).size === rules.length, {
      error: "Each rule needs a priority of its own",
    }),
});

function policyOf(repository: Repository) {
  const { policyText } = repository;
  if (policyText) return { ...toNamed(repository), policyText };
  throw new AwsError(
    "RepositoryPolicyNotFoundException",
    `Repository policy does not exist for ${describe(repository)}`,
  );
}

function lifecycleOf(repository: Repository) {
  const { lifecyclePolicyText } = repository;
  if (lifecyclePolicyText) return { ...toNamed(repository), lifecyclePolicyText };
  throw new AwsError("LifecyclePolicyNotFoundException", `Lifecycle policy does not exist for ${describe(repository)}`);
}

export const setRepositoryPolicy: Operation<"SetRepositoryPolicy"> = async (input, { store, scope }) => {
  const { policyText } = input;
  const policy = parseJson(policyText);
  if (!isJsonObject(policy) || !policy.Statement) {
    throw invalid(
      "Invalid parameter at 'PolicyText' failed to satisfy constraint: 'Invalid repository policy provided'",
    );
  }
  return { ...toNamed(await changeRepository(store, nameIn(input, scope), () => ({ policyText }))), policyText };
};

export const getRepositoryPolicy: Operation<"GetRepositoryPolicy"> = async (input, { store, scope }) =>
  policyOf(await requireRepository(store, nameIn(input, scope)));

export const deleteRepositoryPolicy: Operation<"DeleteRepositoryPolicy"> = async (input, { store, scope }) =>
  policyOf(await changeRepository(store, nameIn(input, scope), () => ({ policyText: undefined })));

export const putLifecyclePolicy: Operation<"PutLifecyclePolicy"> = async (input, { store, scope }) => {
  const change = { lifecyclePolicyText: input.lifecyclePolicyText };
  const [issue] = lifecycleSchema.safeParse(parseJson(input.lifecyclePolicyText)).error?.issues ?? [];
  if (issue) throw invalid(`Lifecycle policy validation failure at '${issue.path.join(".")}': ${issue.message}`);
  return { ...toNamed(await changeRepository(store, nameIn(input, scope), () => change)), ...change };
};

export const getLifecyclePolicy: Operation<"GetLifecyclePolicy"> = async (input, { store, scope }) => ({
  ...lifecycleOf(await requireRepository(store, nameIn(input, scope))),
  // What AWS gives for a policy that has never been applied.
  lastEvaluatedAt: 0,
});

export const deleteLifecyclePolicy: Operation<"DeleteLifecyclePolicy"> = async (input, { store, scope }) =>
  lifecycleOf(await changeRepository(store, nameIn(input, scope), () => ({ lifecyclePolicyText: undefined })));
