import { AwsError, createClient, refusal, type Scope, type Ssm } from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import type { AppContext } from "@slipway/service";
import { invalid } from "./parameter.ts";

export const SECRET_PREFIX = "/aws/reference/secretsmanager/";

const VERSION_ID = /^[0-9a-f-]{32,}$/i;

/** Reads a secret as a parameter. `reference` may end in `:stage` or `:version-id`. */
export async function readSecretReference(
  { gateway, scope }: Pick<AppContext, "gateway"> & { scope: Scope },
  reference: string,
  decrypt: boolean | undefined,
): Promise<Ssm.Parameter> {
  if (!decrypt) throw invalid("WithDecryption flag must be True for retrieving a Secret Manager secret.");
  const parts = reference.slice(SECRET_PREFIX.length).split(":");
  const SecretId = parts.splice(0, parts[0] === "arn" ? 7 : 1).join(":");
  const selector = parts.join(":") || undefined;
  const version = VERSION_ID.test(selector ?? "") ? { VersionId: selector } : { VersionStage: selector };
  const secrets = createClient(secretsManagerService, gateway);
  const secret = await secrets(scope, "GetSecretValue", { SecretId, ...version }).catch((error) => {
    if (!(error instanceof AwsError && error.code === "ResourceNotFoundException")) throw error;
    throw refusal("ParameterNotFound")(`Secret ${reference.slice(1)} not found.`);
  });
  const { ARN, Name: name, VersionId: versionId, VersionStages: versionStages, SecretString, CreatedDate } = secret;
  return {
    Name: SECRET_PREFIX + SecretId,
    Type: "SecureString",
    Value: SecretString,
    Version: 0,
    Selector: selector && `:${selector}`,
    SourceResult: JSON.stringify({ ARN, name, versionId, secretString: SecretString, versionStages }),
    LastModifiedDate: CreatedDate,
    ARN,
  };
}
