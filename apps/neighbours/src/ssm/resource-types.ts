import { ssmService } from "@slipway/aws-protocol/ssm";
import { anyOf, resourceFault, tagsFrom, toInput, typesCalling, unless, upperTags } from "@slipway/resource-types";

const SERVICES = { ssm: ssmService };
const defineType = typesCalling(SERVICES);

const byName = (name: string) => ({ ResourceType: "Parameter" as const, ResourceId: name });

const parameter = defineType(
  (properties) => {
    if (properties.Type === "SecureString") throw resourceFault("#/Type: a template cannot make a SecureString");
    return toInput(ssmService, "PutParameter", properties);
  },
  {
    name: { property: "Name", mostLength: 255 },
    attributes: ["Arn", "Type", "Value"],
    tagging: {
      form: "map",
      add: ({ ssm, name }, tags) => ssm("AddTagsToResource", { ...byName(name), Tags: upperTags(tags) }),
      remove: ({ ssm, name }, TagKeys) => ssm("RemoveTagsFromResource", { ...byName(name), TagKeys }),
    },
    isReplacedBy: anyOf(),
    async find({ ssm, name }) {
      // Nothing has a malformed name, so a stack that tried one can roll back.
      const detail = (await unless(["ParameterNotFound", "ValidationException"], ssm("GetParameter", { Name: name })))
        ?.Parameter;
      if (!detail) return undefined;
      const { TagList } = await ssm("ListTagsForResource", byName(name));
      return {
        id: name,
        attributes: { Arn: detail.ARN, Type: detail.Type, Value: detail.Value },
        tags: tagsFrom(TagList),
      };
    },
    create: ({ ssm, spec, tags }) => ssm("PutParameter", { ...spec, Tags: upperTags(tags) }),
    async update({ ssm, spec }, before) {
      // Each put is a new version.
      if (JSON.stringify(spec) === JSON.stringify(before)) return;
      const emptied = { Description: before.Description && "", AllowedPattern: before.AllowedPattern && "" };
      await ssm("PutParameter", { ...emptied, ...spec, Overwrite: true });
    },
    delete: ({ ssm, name }) => ssm("DeleteParameter", { Name: name }),
  },
);

export const resourceTypes = { "AWS::SSM::Parameter": parameter };
