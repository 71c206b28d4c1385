import { type Logs, logsErrors } from "@slipway/aws-protocol";
import { findLogGroup, logGroups, newLogGroup, removeLogGroup, requireLogGroup } from "@slipway/logs-state";
import { changeLogGroup } from "../change-log-group.ts";
import { checkGroupSettings } from "../log-group-rules.ts";
import type { Operation } from "../operation.ts";

const RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

export const createLogGroup: Operation<"CreateLogGroup"> = ({ logGroupName, ...options }, { store, scope }) =>
  store.transact(async (tx) => {
    checkGroupSettings(options);
    if (await findLogGroup(tx, scope, logGroupName)) {
      throw logsErrors.alreadyExists("The specified log group already exists");
    }
    tx.put(logGroups, await newLogGroup(tx, scope, logGroupName, options));
    return {};
  });

export const deleteLogGroup: Operation<"DeleteLogGroup"> = ({ logGroupName }, { store, scope }) =>
  store.transact(async (tx) => {
    const group = await requireLogGroup(tx, scope, logGroupName);
    if (group.deletionProtectionEnabled) throw logsErrors.deletionProtected("log group");
    removeLogGroup(tx, group);
    return {};
  });

export const putLogGroupDeletionProtection: Operation<"PutLogGroupDeletionProtection"> = (
  { logGroupIdentifier, deletionProtectionEnabled },
  context,
) => changeLogGroup(context, logGroupIdentifier, () => ({ deletionProtectionEnabled }));

/** Retention decides which events PutLogEvents rejects. Unlike on AWS, it expires none that are stored. */
export const putRetentionPolicy: Operation<"PutRetentionPolicy"> = ({ logGroupName, retentionInDays }, context) => {
  if (!RETENTION_DAYS.includes(retentionInDays)) {
    throw logsErrors.invalidParameter(`Invalid retention value. Valid values are: [${RETENTION_DAYS.join(", ")}]`);
  }
  return changeLogGroup(context, logGroupName, () => ({ retentionInDays }));
};

export const deleteRetentionPolicy: Operation<"DeleteRetentionPolicy"> = ({ logGroupName }, context) =>
  changeLogGroup(context, logGroupName, () => ({ retentionInDays: undefined }));

function keyedGroupOf({ logGroupName, resourceIdentifier }: Logs.DisassociateKmsKeyRequest): string {
  const identifier = logGroupName ?? resourceIdentifier;
  if (identifier === undefined || (logGroupName !== undefined && resourceIdentifier !== undefined)) {
    throw logsErrors.invalidParameter("Specify either logGroupName or resourceIdentifier, but not both.");
  }
  return identifier;
}

export const associateKmsKey: Operation<"AssociateKmsKey"> = (input, context) => {
  checkGroupSettings(input);
  return changeLogGroup(context, keyedGroupOf(input), () => ({ kmsKeyId: input.kmsKeyId }));
};

export const disassociateKmsKey: Operation<"DisassociateKmsKey"> = (input, context) =>
  changeLogGroup(context, keyedGroupOf(input), () => ({ kmsKeyId: undefined }));
