import { type Endpoint, scopeOfArn } from "@slipway/aws-protocol";
import type { RegistryCredentials } from "@slipway/drivers";
import type { ContainerSource } from "../container-source.ts";
import { readEnvironmentFiles } from "./environment-files.ts";

/** Loaded on first use, since it brings two services' models. */
const loadSecrets = () => import("./secrets.ts");

/** Gives a copy with the files' variables below the container's own, and its secrets above. It is never stored. */
export async function withFetchedEnvironment(source: ContainerSource, gateway: Endpoint): Promise<ContainerSource> {
  const { task, definition, override } = source;
  const { secrets = [], environmentFiles = [] } = definition;
  const scope = scopeOfArn(task.clusterArn);
  const [below, above] = await Promise.all([
    readEnvironmentFiles(
      gateway,
      scope,
      override.environmentFiles?.length ? override.environmentFiles : environmentFiles,
    ),
    secrets.length > 0 ? loadSecrets().then(({ readSecrets }) => readSecrets(gateway, scope, secrets)) : [],
  ]);
  return {
    ...source,
    definition: { ...definition, environment: [...below, ...(definition.environment ?? [])] },
    override: { ...override, environment: [...(override.environment ?? []), ...above] },
  };
}

export async function fetchRegistryCredentials(
  { task, definition }: ContainerSource,
  gateway: Endpoint,
): Promise<RegistryCredentials | undefined> {
  const secretId = definition.repositoryCredentials?.credentialsParameter;
  if (!secretId) return undefined;
  return (await loadSecrets()).readRegistryCredentials(gateway, scopeOfArn(task.clusterArn), secretId);
}
