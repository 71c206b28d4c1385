// Finds what has been pushed to Slipway's ECR under a container's image name. It is loaded by the first such name.

import { AwsError, createClient, type Endpoint, parseJson, type Scope, sameScope } from "@slipway/aws-protocol";
import { ecrService, type RepositoryName, repositoriesAt } from "@slipway/aws-protocol/ecr";
import type { ContainerSpec, RegistryCredentials } from "@slipway/drivers";
import { z } from "zod";
import { isEcrImage } from "../task-definitions/fargate-rules.ts";
import { InputError } from "./inputs/input-error.ts";

const indexSchema = z.object({
  manifests: z.array(z.object({ digest: z.string(), platform: z.object({ architecture: z.string() }).optional() })),
});

type ImageChoice = Pick<ContainerSpec, "image" | "architecture">;

export type PushedImage =
  /** `image` names a digest, so the engine never takes what an earlier push left under the tag. */
  | { kind: "found"; image: string; digest: string; credentials: RegistryCredentials }
  | { kind: "unpullable"; message: string };

export interface Lookup {
  gateway: Endpoint;
  /** The task's. */
  scope: Scope;
  /** The host and port at which the engine reaches Slipway. */
  registry: string;
}

/** Nothing for a production name that nobody has pushed to. */
export async function findPushedImage(wanted: ImageChoice, lookup: Lookup): Promise<PushedImage | undefined> {
  const [, host = "", path = "", imageTag = "latest", imageDigest] =
    /^([^/]+)\/([^:@]+)(?::([^@]+))?(?:@(.+))?$/.exec(wanted.image) ?? [];
  const isProduction = isEcrImage(wanted.image);
  const places = isProduction ? productionPlaces(host, path, lookup.scope) : repositoriesAt(path, lookup.scope);
  for (const place of places) {
    const found = await lookIn(place, imageDigest ? { imageDigest } : { imageTag }, lookup.gateway).catch(
      ignoreRefusal,
    );
    if (!found) continue;
    const { digest, manifest, credentials } = found;
    const platformDigest = digestFor(wanted, manifest, digest);
    if (!platformDigest) {
      const message = `image Manifest does not contain descriptor matching platform 'linux/${wanted.architecture}'`;
      return { kind: "unpullable", message };
    }
    return { kind: "found", image: `${lookup.registry}${found.path}@${platformDigest}`, digest, credentials };
  }
  return isProduction ? undefined : { kind: "unpullable", message: `${wanted.image}: not found` };
}

/** A definition from production names an account that nobody here uses, so the task's own stands in. */
function productionPlaces(host: string, name: string, own: Scope): RepositoryName[] {
  const [account = "", , , region = ""] = host.split(".");
  const named = { account, region };
  return (sameScope(named, own) ? [own] : [named, own]).map((scope) => ({ scope, name }));
}

async function lookIn({ scope, name }: RepositoryName, imageId: object, gateway: Endpoint) {
  const ecr = createClient(ecrService, gateway);
  const { repositories } = await ecr(scope, "DescribeRepositories", { repositoryNames: [name] });
  const uri = repositories?.[0]?.repositoryUri;
  // Such a name comes from another emulator's ECR, which serves no images.
  if (!uri || isEcrImage(uri)) return undefined;
  const { images: [image] = [] } = await ecr(scope, "BatchGetImage", { repositoryName: name, imageIds: [imageId] });
  const digest = image?.imageId?.imageDigest;
  if (!digest) return undefined;
  const { authorizationData: [login] = [] } = await ecr(scope, "GetAuthorizationToken", {});
  const [username = "", password = ""] = atob(login?.authorizationToken ?? "").split(":");
  const path = uri.slice(uri.indexOf("/"));
  return { path, digest, manifest: image.imageManifest ?? "", credentials: { username, password } };
}

/** An engine may keep only one platform under an index's digest, so a named architecture goes by its own. */
function digestFor({ architecture }: ImageChoice, manifest: string, digest: string): string | undefined {
  const index = indexSchema.safeParse(parseJson(manifest)).data;
  if (!index || !architecture) return digest;
  return index.manifests.find(({ platform }) => platform?.architecture === architecture)?.digest;
}

function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof AwsError)) throw error;
  if (error.status >= 500) throw new InputError("unable to pull secrets or registry auth", error.message, error.status);
}
