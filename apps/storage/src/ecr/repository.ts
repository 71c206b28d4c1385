import {
  AwsError,
  type Caller,
  type Ecr,
  formatArn,
  publicHostOf,
  refusal,
  type Scope,
  scopeKey,
  toSeconds,
} from "@slipway/aws-protocol";
import { ecrService, type RepositoryName, registryPathOf } from "@slipway/aws-protocol/ecr";
import { defineCollection, joinKey, type Reader } from "@slipway/store";
import { z } from "zod";

const { shape } = ecrService;

export const invalid = refusal("InvalidParameterException");

const repositorySchema = z.object({
  scope: z.object({ account: z.string(), region: z.string() }),
  name: z.string(),
  /** Its images and layers are filed under this. A delete only lets go of it, and they are removed afterwards. */
  contents: z.string(),
  createdAtMs: z.number(),
  imageTagMutability: shape("ImageTagMutability"),
  imageTagMutabilityExclusionFilters: z.array(shape("ImageTagMutabilityExclusionFilter")).optional(),
  imageScanningConfiguration: shape("ImageScanningConfiguration"),
  encryptionConfiguration: shape("EncryptionConfiguration"),
  tags: z.array(shape("Tag")),
  policyText: z.string().optional(),
  lifecyclePolicyText: z.string().optional(),
});
export type Repository = z.infer<typeof repositorySchema>;

export const idOf = ({ scope, name }: RepositoryName) => joinKey(scopeKey(scope), name);
export const repositoryIndex = (scope: Scope) => joinKey("ecr-repositories", scopeKey(scope));

export const repositories = defineCollection<Repository>({
  name: "ecr-repository",
  schema: repositorySchema,
  idOf,
  indexes: ({ scope, name }) => [{ index: repositoryIndex(scope), order: name }],
});

/** How a call names a repository. */
export interface Named {
  registryId?: string;
  repositoryName: string;
}

export const registryOf = ({ registryId }: Pick<Named, "registryId">, scope: Scope): Scope => ({
  account: registryId ?? scope.account,
  region: scope.region,
});

export const nameIn = (input: Named, scope: Scope) => ({ scope: registryOf(input, scope), name: input.repositoryName });
export const toNamed = ({ scope, name }: RepositoryName) => ({ registryId: scope.account, repositoryName: name });

/** As AWS's errors put it. */
export const describe = ({ scope, name }: RepositoryName) =>
  `the repository with name '${name}' in the registry with id '${scope.account}'`;

/** The first of these that exists. */
export async function requireRepository(reader: Reader, ...names: RepositoryName[]): Promise<Repository> {
  for (const name of names) {
    const repository = await reader.get(repositories, idOf(name));
    if (repository) return repository;
  }
  const [first] = names;
  throw new AwsError(
    "RepositoryNotFoundException",
    `The repository with name '${first?.name}' does not exist in the registry with id '${first?.scope.account}'`,
  );
}

export function isTagMutable(repository: Repository, tag: string): boolean {
  const { imageTagMutability, imageTagMutabilityExclusionFilters: filters = [] } = repository;
  const isExcluded = filters.some(({ filter }) =>
    new RegExp(`^${filter.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(tag),
  );
  return imageTagMutability.startsWith("MUTABLE") !== isExcluded;
}

export function toWireRepository(repository: Repository, caller: Caller): Ecr.Repository {
  return {
    ...toNamed(repository),
    repositoryArn: formatArn("ecr", repository.scope, `repository/${repository.name}`),
    repositoryUri: `${publicHostOf(caller)}/${registryPathOf(repository)}`,
    createdAt: toSeconds(repository.createdAtMs),
    imageTagMutability: repository.imageTagMutability,
    imageTagMutabilityExclusionFilters: repository.imageTagMutabilityExclusionFilters,
    imageScanningConfiguration: repository.imageScanningConfiguration,
    encryptionConfiguration: repository.encryptionConfiguration,
  };
}
