import { formatArn, lastArnSegment, parseArn, refusal, sessionTokenOf } from "@slipway/aws-protocol";
import { findRole, roleAt, sessionArnOf } from "@slipway/iam";
import { defineCollection, idsOf, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { uniqueId } from "../iam/entities.ts";
import type { StsOperation } from "../operation.ts";

const BY_EXPIRY = "sts-sessions";
/** More than the one that each call adds, so that expired sessions drain with no timer. */
const PRUNED_PER_CALL = 4;

const MADE_UP_ROLE_ID = "AROA00000000000000000";

const invalid = refusal("ValidationError");

const sessions = defineCollection({
  name: "sts-session",
  schema: z.object({ accessKey: z.string(), arn: z.string(), userId: z.string(), expiresAtMs: z.number() }),
  idOf: ({ accessKey }) => accessKey,
  indexes: ({ expiresAtMs }) => [{ index: BY_EXPIRY, order: sortableNumber(expiresAtMs) }],
});

export const getCallerIdentity: StsOperation<"GetCallerIdentity"> = async (
  _,
  { store, scope, principal, session: acting },
) => {
  if (acting) {
    const role = await roleAt(store, acting.roleArn);
    const Arn = sessionArnOf(acting, scope);
    return { Account: scope.account, Arn, UserId: `${role?.id ?? MADE_UP_ROLE_ID}:${acting.name}` };
  }
  const accessKey = principal.kind === "client" ? principal.accessKey : undefined;
  const session = accessKey?.startsWith("ASIA") ? await store.get(sessions, accessKey) : undefined;
  return {
    Account: scope.account,
    Arn: session?.arn ?? formatArn("iam", scope, "root"),
    UserId: session?.userId ?? scope.account,
  };
};

/** The role need not exist: made-up roles are accepted everywhere. */
export const assumeRole: StsOperation<"AssumeRole"> = async (input, { store, scope, session: acting }) => {
  const { RoleArn, RoleSessionName, DurationSeconds = 3600 } = input;
  const arn = parseArn(RoleArn);
  if (arn?.service !== "iam" || !arn.resource.startsWith("role/") || !/^\d{12}$/.test(arn.account)) {
    throw invalid(`${RoleArn} is invalid`);
  }
  const roleName = lastArnSegment(RoleArn);
  const role = await findRole(store, arn.account, roleName);
  if (role && DurationSeconds > role.maxSessionSeconds) {
    throw invalid("The requested DurationSeconds exceeds the MaxSessionDuration set for this role.");
  }
  const session = {
    // Every service reads the account back from a key of this form.
    accessKey: uniqueId(`ASIA${arn.account}`, store),
    arn: formatArn("sts", { ...scope, account: arn.account }, `assumed-role/${roleName}/${RoleSessionName}`),
    userId: `${role?.id ?? uniqueId("AROA", store)}:${RoleSessionName}`,
    expiresAtMs: store.nowMs() + DurationSeconds * 1000,
  };
  await store.transact(async (tx) => {
    const expired = await tx.scan(BY_EXPIRY, { to: sortableNumber(tx.nowMs), limit: PRUNED_PER_CALL });
    for (const old of await tx.getMany(sessions, idsOf(expired))) tx.delete(sessions, old);
    tx.put(sessions, session);
  });
  return {
    Credentials: {
      AccessKeyId: session.accessKey,
      SecretAccessKey: store.newId(),
      // A task stays under its checks with a second role. The user's own sessions are never checked.
      SessionToken: acting
        ? sessionTokenOf({ roleArn: RoleArn, name: RoleSessionName, subject: acting.subject })
        : store.newId(),
      Expiration: Math.floor(session.expiresAtMs / 1000),
    },
    AssumedRoleUser: { Arn: session.arn, AssumedRoleId: session.userId },
    SourceIdentity: input.SourceIdentity,
  };
};
