import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import { anyOf, tagsFrom, toInput, typesCalling, upperTags } from "@slipway/resource-types";

const defineType = typesCalling({ cloudWatch: cloudWatchService });

const alarm = defineType((properties) => toInput(cloudWatchService, "PutMetricAlarm", properties), {
  name: { property: "AlarmName", mostLength: 255 },
  attributes: ["Arn"],
  tagging: {
    form: "list",
    add: ({ cloudWatch, arn }, tags) => cloudWatch("TagResource", { ResourceARN: arn, Tags: upperTags(tags) }),
    remove: ({ cloudWatch, arn }, TagKeys) => cloudWatch("UntagResource", { ResourceARN: arn, TagKeys }),
  },
  isReplacedBy: anyOf(),
  async find({ cloudWatch, name }) {
    const arn = (await cloudWatch("DescribeAlarms", { AlarmNames: [name] })).MetricAlarms?.[0]?.AlarmArn;
    if (!arn) return undefined;
    const { Tags } = await cloudWatch("ListTagsForResource", { ResourceARN: arn });
    return { id: name, arn, attributes: { Arn: arn }, tags: tagsFrom(Tags) };
  },
  create: ({ cloudWatch, spec, tags }) => cloudWatch("PutMetricAlarm", { ...spec, Tags: upperTags(tags) }),
  update: ({ cloudWatch, spec }) => cloudWatch("PutMetricAlarm", spec),
  delete: ({ cloudWatch, name }) => cloudWatch("DeleteAlarms", { AlarmNames: [name] }),
});

export const resourceTypes = { "AWS::CloudWatch::Alarm": alarm };
