import { schedulerService } from "@slipway/aws-protocol/scheduler";
import { anyOf, tagsFrom, toInput, typesCalling, unless, upperTags, withTimesInSeconds } from "@slipway/resource-types";

const defineType = typesCalling({ scheduler: schedulerService });
const NOT_FOUND = "ResourceNotFoundException";

const schedule = defineType(
  (properties) => toInput(schedulerService, "CreateSchedule", withTimesInSeconds(properties, "StartDate", "EndDate")),
  {
    name: { property: "Name", mostLength: 64 },
    attributes: ["Arn"],
    isReplacedBy: anyOf("GroupName"),
    async find({ scheduler, name, spec }) {
      const found = await unless(NOT_FOUND, scheduler("GetSchedule", { Name: name, GroupName: spec.GroupName }));
      return found && { id: name, arn: found.Arn, attributes: { Arn: found.Arn } };
    },
    create: ({ scheduler, spec }) => scheduler("CreateSchedule", spec),
    update: ({ scheduler, spec }) => scheduler("UpdateSchedule", spec),
    delete: ({ scheduler, name, spec }) => scheduler("DeleteSchedule", { Name: name, GroupName: spec.GroupName }),
  },
);

const group = defineType((properties) => toInput(schedulerService, "CreateScheduleGroup", properties), {
  name: { property: "Name", mostLength: 64 },
  attributes: ["Arn", "State"],
  tagging: {
    form: "list",
    add: ({ scheduler, arn }, tags) => scheduler("TagResource", { ResourceArn: arn, Tags: upperTags(tags) }),
    remove: ({ scheduler, arn }, TagKeys) => scheduler("UntagResource", { ResourceArn: arn, TagKeys }),
  },
  isReplacedBy: anyOf(),
  async find({ scheduler, name }) {
    const { Arn, State } = (await unless(NOT_FOUND, scheduler("GetScheduleGroup", { Name: name }))) ?? {};
    if (!Arn) return undefined;
    const { Tags } = await scheduler("ListTagsForResource", { ResourceArn: Arn });
    return { id: name, arn: Arn, attributes: { Arn, State }, tags: tagsFrom(Tags) };
  },
  create: ({ scheduler, spec, tags }) => scheduler("CreateScheduleGroup", { ...spec, Tags: upperTags(tags) }),
  delete: ({ scheduler, name }) => scheduler("DeleteScheduleGroup", { Name: name }),
});

export const resourceTypes = { "AWS::Scheduler::Schedule": schedule, "AWS::Scheduler::ScheduleGroup": group };
