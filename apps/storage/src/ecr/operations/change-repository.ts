import type { RepositoryName } from "@slipway/aws-protocol/ecr";
import type { Store } from "@slipway/store";
import { type Repository, repositories, requireRepository } from "../repository.ts";

/** Gives the repository as it was before. */
export function changeRepository(
  store: Store,
  name: RepositoryName,
  change: (repository: Repository) => Partial<Repository>,
): Promise<Repository> {
  return store.transact(async (tx) => {
    const repository = await requireRepository(tx, name);
    tx.put(repositories, { ...repository, ...change(repository) });
    return repository;
  });
}
