import { type Endpoint, parseJson, type Scope } from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import { ssmService } from "@slipway/aws-protocol/ssm";
import {
  type Apis,
  apisFor,
  type Fields,
  isFields,
  isScalar,
  mapFields,
  mapTexts,
  own,
  textsIn,
  unless,
  type Value,
} from "@slipway/resource-types";
import { invalid } from "../errors.ts";

const VALUE_STORES = { ssm: ssmService, secrets: secretsManagerService };
type ValueStores = Apis<typeof VALUE_STORES>;

/** The services in which references are looked up. */
export const valueStoresOf = (gateway: Endpoint, scope: Scope) => apisFor(VALUE_STORES, gateway, scope);

const REFERENCE = /\{\{resolve:[^{}]+\}\}/g;

/** Each as often as it is there. */
export const referencesIn = (value: Value) => textsIn(value).flatMap((text) => text.match(REFERENCE) ?? []);

/** Its value is no secret, so it is looked up once for each deployment, and stored. */
export const isPlainReference = (reference: string) => reference.startsWith("{{resolve:ssm:");

export function fillReferences(fields: Fields, values: Map<string, string>): Fields {
  const fill = (text: string) => text.replace(REFERENCE, (reference) => values.get(reference) ?? reference);
  return mapFields(fields, (member) => mapTexts(member, fill));
}

export async function lookUpReference(apis: ValueStores, reference: string): Promise<string> {
  const [, service, ...rest] = reference.slice(2, -2).split(":");
  if (service === "secretsmanager") return secretValue(apis, rest);
  if (service !== "ssm" && service !== "ssm-secure") throw invalid(`${reference} is not a valid dynamic reference.`);
  return parameterValue(apis, rest.join(":"), service === "ssm-secure");
}

export async function parameterValue({ ssm }: ValueStores, name: string, isSecure = false): Promise<string> {
  const codes = ["ParameterNotFound", "ParameterVersionNotFound"];
  const answer = await unless(codes, ssm("GetParameter", { Name: name, WithDecryption: isSecure }));
  const { Type, Value } = answer?.Parameter ?? {};
  if (Value === undefined) throw invalid(`Unable to fetch parameters [${name}] from parameter store for this account.`);
  if ((Type === "SecureString") !== isSecure) {
    throw invalid(
      `The parameter ${name} is a ${Type}. Read a SecureString, and nothing else, with resolve:ssm-secure.`,
    );
  }
  return Value;
}

/** `secret-id:SecretString:json-key:version-stage:version-id`, where the id may be an ARN with colons of its own. */
async function secretValue({ secrets }: ValueStores, parts: string[]): Promise<string> {
  const idLength = parts[0] === "arn" ? 7 : 1;
  const SecretId = parts.slice(0, idLength).join(":");
  const [kind, key, stage, version] = parts.slice(idLength);
  if (kind && kind !== "SecretString") throw invalid("A dynamic reference can read only a secret's SecretString.");
  const request = { SecretId, VersionStage: stage || undefined, VersionId: version || undefined };
  const { SecretString } = await secrets("GetSecretValue", request);
  const value = key ? memberOfJson(SecretString ?? "", key) : SecretString;
  if (!isScalar(value))
    throw invalid(`Could not find ${key ? `the JSON key ${key}` : "text"} in the secret ${SecretId}.`);
  return String(value);
}

function memberOfJson(text: string, key: string): Value | undefined {
  const parsed = parseJson(text);
  return isFields(parsed) ? own(parsed, key) : undefined;
}
