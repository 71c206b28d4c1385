import { formatArn, logsService } from "@slipway/aws-protocol";
import { allBut, anyOf, resourceFault, takePlain, toInput, typesCalling, unless } from "@slipway/resource-types";

const SERVICES = { logs: logsService };
const defineType = typesCalling(SERVICES);

const logGroup = defineType(
  (properties) => {
    const [{ RetentionInDays }, rest] = takePlain({ RetentionInDays: "integer" }, properties);
    return { input: toInput(logsService, "CreateLogGroup", rest), retentionInDays: RetentionInDays };
  },
  {
    name: { property: "LogGroupName", mostLength: 512 },
    attributes: ["Arn"],
    tagging: {
      form: "list",
      add: ({ logs, arn }, tags) => logs("TagResource", { resourceArn: arn, tags }),
      remove: ({ logs, arn }, tagKeys) => logs("UntagResource", { resourceArn: arn, tagKeys }),
    },
    isReplacedBy: anyOf(),
    async find({ logs, scope, name }) {
      const answer = await unless("ResourceNotFoundException", logs("ListTagsLogGroup", { logGroupName: name }));
      const arn = formatArn("logs", scope, `log-group:${name}`);
      return answer && { id: name, arn, attributes: { Arn: `${arn}:*` }, tags: answer.tags };
    },
    create: ({ logs, spec, tags }) => logs("CreateLogGroup", { ...spec.input, tags }),
    async update({ logs, name, spec: { input } }) {
      const { logGroups: [current] = [] } = await logs("DescribeLogGroups", { logGroupNamePrefix: name, limit: 1 });
      const { kmsKeyId, logGroupClass = "STANDARD", deletionProtectionEnabled = false } = input;
      if ((current?.logGroupClass ?? "STANDARD") !== logGroupClass) {
        throw resourceFault("A log group's LogGroupClass cannot be changed.");
      }
      if (kmsKeyId) await logs("AssociateKmsKey", { logGroupName: name, kmsKeyId });
      else if (current?.kmsKeyId) await logs("DisassociateKmsKey", { logGroupName: name });
      await logs("PutLogGroupDeletionProtection", { logGroupIdentifier: name, deletionProtectionEnabled });
    },
    async configure({ logs, name: logGroupName, spec: { retentionInDays } }, before) {
      if (retentionInDays !== undefined) await logs("PutRetentionPolicy", { logGroupName, retentionInDays });
      else if (before) await logs("DeleteRetentionPolicy", { logGroupName });
    },
    delete: ({ logs, name }) => logs("DeleteLogGroup", { logGroupName: name }),
  },
);

const logStream = defineType((properties) => toInput(logsService, "CreateLogStream", properties), {
  name: { property: "LogStreamName", mostLength: 512 },
  isReplacedBy: allBut(),
  async find({ logs, name, spec: { logGroupName } }) {
    const call = logs("DescribeLogStreams", { logGroupName, logStreamNamePrefix: name, limit: 1 });
    const answer = await unless("ResourceNotFoundException", call);
    return answer?.logStreams?.[0]?.logStreamName === name ? { id: name } : undefined;
  },
  create: ({ logs, spec }) => logs("CreateLogStream", spec),
  delete: ({ logs, spec }) => logs("DeleteLogStream", spec),
});

export const resourceTypes = { "AWS::Logs::LogGroup": logGroup, "AWS::Logs::LogStream": logStream };
