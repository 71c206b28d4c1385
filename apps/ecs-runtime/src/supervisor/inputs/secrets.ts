import {
  type Arn,
  AwsError,
  createClient,
  type Ecs,
  type Endpoint,
  formatArn,
  parseArn,
  type Scope,
} from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import { ssmService } from "@slipway/aws-protocol/ssm";
import type { RegistryCredentials } from "@slipway/drivers";
import { InputError } from "./input-error.ts";

const RETRIEVAL = "unable to pull secrets or registry auth: execution resource retrieval failed";
const FROM_SSM = `${RETRIEVAL}: unable to retrieve secrets from ssm: service call has been retried 1 time(s)`;
const FROM_ASM = `${RETRIEVAL}: unable to retrieve secret from asm: service call has been retried 1 time(s)`;
const REGISTRY_AUTH = `${RETRIEVAL}: unable to get registry auth from asm: service call has been retried 1 time(s)`;
/** How many of a reference's parts, split at colons, are the secret's ARN. */
const SECRET_ARN_PARTS = 7;

export async function readSecrets(gateway: Endpoint, scope: Scope, secrets: Ecs.Secret[]): Promise<Ecs.KeyValuePair[]> {
  return Promise.all(
    secrets.map(async ({ name, valueFrom }) => {
      const read = parseArn(valueFrom)?.service === "secretsmanager" ? readSecret : readParameter;
      return { name, value: await read(gateway, scope, valueFrom) };
    }),
  );
}

export async function readRegistryCredentials(
  gateway: Endpoint,
  scope: Scope,
  SecretId: string,
): Promise<RegistryCredentials> {
  const { username, password } = parseObject(await readSecretString(gateway, scope, { SecretId }, REGISTRY_AUTH));
  if (typeof username === "string" && typeof password === "string") return { username, password };
  throw new InputError(REGISTRY_AUTH, `the secret ${SecretId} must be JSON with a username and a password`);
}

async function readParameter(gateway: Endpoint, scope: Scope, name: string): Promise<string> {
  const call = createClient(ssmService, gateway);
  const foreign = foreignArn(name, scope);
  const { Parameters } = await call(inRegionOf(name, scope), "GetParameters", {
    Names: foreign ? [name, formatArn("ssm", inRegionOf(name, scope), foreign.resource)] : [name],
    WithDecryption: true,
  }).catch(failAs(FROM_SSM));
  const value = Parameters?.[0]?.Value;
  if (value === undefined) throw new InputError(FROM_SSM, `invalid parameters: ${name}`);
  return value;
}

async function readSecret(gateway: Endpoint, scope: Scope, reference: string): Promise<string> {
  const parts = reference.split(":");
  const selectors = parts.splice(SECRET_ARN_PARTS);
  if (selectors.length !== 0 && selectors.length !== 3) {
    throw new InputError(
      FROM_ASM,
      `unexpected ARN format with parameters when trying to retrieve ASM secret: ${reference}`,
    );
  }
  const [key, VersionStage, VersionId] = selectors.map((selector) => selector || undefined);
  const text = await readSecretString(gateway, scope, { SecretId: parts.join(":"), VersionStage, VersionId }, FROM_ASM);
  if (key === undefined) return text;
  const fields = parseObject(text);
  if (!Object.hasOwn(fields, key)) {
    throw new InputError(FROM_ASM, `retrieved secret from Secrets Manager did not contain json key ${key}`);
  }
  return typeof fields[key] === "string" ? fields[key] : JSON.stringify(fields[key]);
}

async function readSecretString(
  gateway: Endpoint,
  scope: Scope,
  request: { SecretId: string; VersionStage?: string; VersionId?: string },
  what: string,
): Promise<string> {
  const call = createClient(secretsManagerService, gateway);
  const read = (SecretId: string) =>
    call(inRegionOf(request.SecretId, scope), "GetSecretValue", { ...request, SecretId });
  let reading = read(request.SecretId);
  const name = foreignArn(request.SecretId, scope)?.resource.replace(/^secret:/, "");
  // An ARN may or may not end in six random characters.
  for (const namesake of name ? [name, name.replace(/-\w{6}$/, "")] : []) {
    reading = reading.catch((error) =>
      error instanceof AwsError && error.code === "ResourceNotFoundException" ? read(namesake) : Promise.reject(error),
    );
  }
  const { SecretString } = await reading.catch(
    failAs(what, `failed to fetch secret ${request.SecretId} from secrets manager: `),
  );
  if (SecretString === undefined) throw new InputError(what, `the secret ${request.SecretId} is binary, not text`);
  return SecretString;
}

/** The parser's own error would quote the secret. */
function parseObject(text: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text.replace(/^\uFEFF/, ""));
    return value instanceof Object && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

/** Another account's ARN also stands for the task's own of that name, so that a production definition runs as it is. */
function foreignArn(reference: string, { account }: Scope): Arn | undefined {
  const arn = parseArn(reference);
  return arn?.account === account ? undefined : arn;
}

function inRegionOf(reference: string, scope: Scope): Scope {
  return { ...scope, region: parseArn(reference)?.region || scope.region };
}

function failAs(what: string, prefix = "") {
  return (error: unknown): never => {
    if (error instanceof AwsError) throw new InputError(what, `${prefix}${error.code}: ${error.message}`, error.status);
    // An upstream emulator can answer anything, and the parser's error would quote it.
    throw new InputError(what, `${prefix}the answer was not understood`);
  };
}
