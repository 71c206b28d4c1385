import { nameFromReference, parseArn, refusal, type Scope, scopeKey } from "@slipway/aws-protocol";
import { defineCollection, joinKey, type Reader } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../scope-schema.ts";
import { tagsSchema } from "../tags.ts";

export const MOST_VERSIONS = 100;
const LONGEST_NAME = 1011;

export const invalid = refusal("ValidationException");
export const badToken = refusal("InvalidNextToken");

const versionSchema = z.object({
  number: z.number(),
  type: z.enum(["String", "StringList", "SecureString"]),
  value: z.string(),
  tier: z.enum(["Standard", "Advanced"]),
  dataType: z.string(),
  description: z.string().optional(),
  keyId: z.string().optional(),
  allowedPattern: z.string().optional(),
  modifiedAtMs: z.number(),
});
export type Version = z.infer<typeof versionSchema>;

const parameterSchema = z.object({
  scope: scopeSchema,
  name: z.string(),
  current: versionSchema,
  labels: z.array(z.object({ label: z.string(), number: z.number() })),
  tags: tagsSchema,
});
export type Parameter = z.infer<typeof parameterSchema>;

/** `name` and `/name` are one parameter. */
export const pathOfName = (name: string) => (name.startsWith("/") ? name : `/${name}`);
export const parametersIn = (scope: Scope) => joinKey("ssm-parameters", scopeKey(scope));
export const parameterId = ({ scope, name }: Pick<Parameter, "scope" | "name">) =>
  joinKey(scopeKey(scope), pathOfName(name));

export const parameters = defineCollection<Parameter>({
  name: "ssm-parameter",
  schema: parameterSchema,
  idOf: parameterId,
  indexes: ({ scope, name }) => [{ index: parametersIn(scope), order: pathOfName(name) }],
});

export const pastVersionId = (owner: string, number: number) => joinKey(owner, String(number));

export const pastVersions = defineCollection({
  name: "ssm-past-version",
  schema: versionSchema.extend({ owner: z.string() }),
  idOf: ({ owner, number }) => pastVersionId(owner, number),
});

export function pastVersionsOf(reader: Reader, parameter: Parameter) {
  const { number } = parameter.current;
  const count = Math.min(number, MOST_VERSIONS) - 1;
  const ids = Array.from({ length: count }, (_, i) => pastVersionId(parameterId(parameter), number - count + i));
  return reader.getMany(pastVersions, ids);
}

export async function findVersion(reader: Reader, parameter: Parameter, number: number): Promise<Version | undefined> {
  if (number === parameter.current.number) return parameter.current;
  return reader.get(pastVersions, pastVersionId(parameterId(parameter), number));
}

/** By name or ARN. */
export async function findParameter(reader: Reader, scope: Scope, reference: string): Promise<Parameter | undefined> {
  const name = nameFromReference(reference.trim(), "ssm", scope, "parameter/");
  return name === undefined ? undefined : reader.get(parameters, parameterId({ scope, name }));
}

export const levelsOf = (name: string) => name.replace(/^\//, "").split("/");

export function checkNameForm(name: string): void {
  if (name.length <= LONGEST_NAME && levelsOf(name).every((level) => /^[\w.-]+$/.test(level))) return;
  throw invalid(
    `Parameter name: at most ${LONGEST_NAME} characters. If formed as a path, it can consist of sub-paths divided by slash symbol; each sub-path can be formed as a mix of letters, numbers and the following 3 symbols .-_`,
  );
}

export const versionNotFound = (name: string, version: string | number) =>
  refusal("ParameterVersionNotFound")(
    `Systems Manager could not find version ${version} of ${name}. Verify the version and try again.`,
  );

export async function requireParameter(reader: Reader, scope: Scope, reference: string): Promise<Parameter> {
  const parameter = await findParameter(reader, scope, reference);
  if (parameter) return parameter;
  if (!parseArn(reference)) checkNameForm(reference.trim());
  throw refusal("ParameterNotFound")(`Parameter ${reference} not found.`);
}

export function labelsOf(parameter: Parameter, version: number): string[] {
  return parameter.labels.filter(({ number }) => number === version).map(({ label }) => label);
}
