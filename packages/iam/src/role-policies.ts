import { lastArnSegment, parseArn } from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { awsManagedPolicy } from "./aws-data.ts";
import { readPolicy, type Statement } from "./policy/document.ts";
import type { Policies } from "./policy/evaluate.ts";
import { entityId, findRole, policies, type Role } from "./records.ts";

/** Stored records are shared between readers until they change, so each document is parsed about once. */
const parsed = new WeakMap<object, Statement[] | undefined>();
const parsedManaged = new Map<string, Statement[] | undefined>();

function statementsOf(holder: { document: string }): Statement[] | undefined {
  if (!parsed.has(holder)) parsed.set(holder, readPolicy(holder.document));
  return parsed.get(holder);
}

/** Nothing for a made-up role. */
export async function roleAt(reader: Reader, roleArn: string): Promise<Role | undefined> {
  const account = parseArn(roleArn)?.account;
  return account ? findRole(reader, account, lastArnSegment(roleArn)) : undefined;
}

export async function policiesOf(reader: Reader, role: Role): Promise<Pick<Policies, "identity" | "boundary">> {
  const read = (arn: string) => managedPolicy(reader, role.account, arn);
  const [attached, boundary] = await Promise.all([
    Promise.all(role.policyArns.map(read)),
    role.boundaryArn ? Promise.all([read(role.boundaryArn)]) : undefined,
  ]);
  return { identity: [...role.inlinePolicies.map(statementsOf), ...attached], boundary };
}

/** Nothing for one of AWS's that is newer than Slipway's data. */
async function managedPolicy(reader: Reader, account: string, arn: string): Promise<Statement[] | undefined> {
  const name = lastArnSegment(arn);
  if (parseArn(arn)?.account === "aws") {
    if (!parsedManaged.has(name)) parsedManaged.set(name, readPolicy(awsManagedPolicy(name) ?? ""));
    return parsedManaged.get(name);
  }
  const policy = await reader.get(policies, entityId({ account, name }));
  const version = policy?.versions.find(({ id }) => id === policy.defaultVersionId);
  return version && statementsOf(version);
}
