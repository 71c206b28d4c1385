import { formatArn, parseArn, textMemberOf } from "@slipway/aws-protocol";
import type { PermissionsOf } from "@slipway/service";

/** To IAM, a call on a log group is one on its stream of no name. That is why policies end the group's ARN in `:*`. */
export const permissionsOf: PermissionsOf = ({ caller, operation, action, input }) => {
  const identifier = textMemberOf(input, "logGroupName") ?? textMemberOf(input, "logGroupIdentifier");
  if (identifier === undefined && operation !== "DescribeLogGroups") return undefined;
  const group = parseArn(identifier ?? "")?.resource.split(":")[1] ?? identifier ?? "";
  const stream = textMemberOf(input, "logStreamName") ?? "";
  return [{ action, resource: formatArn("logs", caller.scope, `log-group:${group}:log-stream:${stream}`) }];
};
