import { refusal } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import { invalidParameter, type Secret, secretValues, valueId } from "./secret.ts";

export const CURRENT = "AWSCURRENT";
const MOST_VERSIONS = 100;
const MOST_STAGES = 20;

export interface SentValue {
  SecretString?: string;
  SecretBinary?: string;
}

export const hasValue = ({ SecretString, SecretBinary }: SentValue) =>
  SecretString !== undefined || SecretBinary !== undefined;

export const holderOf = (secret: Secret, stage: string) => secret.versions.find(({ stages }) => stages.includes(stage));

/** A stage is on one version at a time, or on none. AWSPREVIOUS follows where AWSCURRENT has been. */
export function moveStage(secret: Secret, stage: string, toId: string | undefined): Secret {
  const from = holderOf(secret, stage);
  if (from?.id === toId) return secret;
  const versions = secret.versions.map((version) => ({
    ...version,
    stages: version.id === toId ? [...version.stages, stage] : version.stages.filter((other) => other !== stage),
  }));
  if (versions.flatMap(({ stages }) => stages).length > MOST_STAGES) {
    throw refusal("LimitExceededException")(`A secret can have at most ${MOST_STAGES} staging labels.`);
  }
  const moved = { ...secret, versions };
  return stage === CURRENT && from ? moveStage(moved, "AWSPREVIOUS", from.id) : moved;
}

export async function holdsValue(tx: Transaction, { arn }: Secret, id: string, sent: SentValue): Promise<boolean> {
  const stored = await tx.get(secretValues, valueId(arn, id));
  return stored !== undefined && stored.text === sent.SecretString && stored.binary === sent.SecretBinary;
}

/** A repeat of the same id and value changes nothing. */
export async function addVersion(
  tx: Transaction,
  secret: Secret,
  id: string,
  sent: SentValue,
  stages = [CURRENT],
): Promise<Secret> {
  const { SecretString: text, SecretBinary: binary } = sent;
  if ((text === undefined) === (binary === undefined)) {
    throw invalidParameter("You must provide either SecretString or SecretBinary, and not both.");
  }
  if (binary !== undefined && !/^[A-Za-z0-9+/]+={0,2}$/.test(binary))
    throw invalidParameter("SecretBinary is not base64.");
  if (secret.versions.some((version) => version.id === id)) {
    if (await holdsValue(tx, secret, id, sent)) return secret;
    throw refusal("ResourceExistsException")(
      "You can't modify an existing version, you can only create a new version.",
    );
  }
  tx.put(secretValues, { arn: secret.arn, versionId: id, text, binary });
  const surplus =
    secret.versions.length < MOST_VERSIONS ? [] : secret.versions.filter((old) => old.stages.length === 0).slice(0, 1);
  await deleteValues(tx, { ...secret, versions: surplus });
  const versions = [
    ...secret.versions.filter((old) => !surplus.includes(old)),
    { id, stages: [], createdAtMs: tx.nowMs },
  ];
  const given = holderOf(secret, CURRENT) ? stages : [...stages, CURRENT];
  return given.reduce<Secret>((staged, stage) => moveStage(staged, stage, id), { ...secret, versions });
}

export async function deleteValues(tx: Transaction, { arn, versions }: Secret): Promise<void> {
  const ids = versions.map(({ id }) => valueId(arn, id));
  for (const value of await tx.getMany(secretValues, ids)) tx.delete(secretValues, value);
}
