import { type Events, lastArnSegment } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import {
  anyOf,
  convert,
  dropped,
  readEach,
  resourceFault,
  type Subject as SubjectWith,
  type Tagging,
  tagsFrom,
  toInput,
  typesCalling,
  unless,
  upperTags,
} from "@slipway/resource-types";

const SERVICES = { events: eventsService };
const defineType = typesCalling(SERVICES);
type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;

async function removeTargets({ events, name }: Subject, EventBusName: string | undefined, Ids: string[]) {
  if (Ids.length > 0) await events("RemoveTargets", { Rule: name, EventBusName, Ids });
}

const idsOf = (targets: { Id: string }[] = []) => targets.map(({ Id }) => Id);

const tagging: Tagging<typeof SERVICES> = {
  form: "list",
  add: ({ events, arn }, tags) => events("TagResource", { ResourceARN: arn, Tags: upperTags(tags) }),
  remove: ({ events, arn }, TagKeys) => events("UntagResource", { ResourceARN: arn, TagKeys }),
};

// No policy is enforced, so a bus's stays in its stack.
const eventBus = defineType(({ Policy: _, ...properties }) => toInput(eventsService, "CreateEventBus", properties), {
  name: { property: "Name", mostLength: 256 },
  attributes: ["Arn", "Name"],
  tagging,
  async find({ events, name }) {
    const arn = (await unless("ResourceNotFoundException", events("DescribeEventBus", { Name: name })))?.Arn;
    if (!arn) return undefined;
    const { Tags } = await events("ListTagsForResource", { ResourceARN: arn });
    return { id: name, arn, attributes: { Arn: arn, Name: name }, tags: tagsFrom(Tags) };
  },
  create: ({ events, spec, tags }) => events("CreateEventBus", { ...spec, Tags: upperTags(tags) }),
  update: ({ events, spec }) => events("UpdateEventBus", spec),
  delete: ({ events, name }) => events("DeleteEventBus", { Name: name }),
});

const rule = defineType(
  ({ Targets, ...properties }) => ({
    input: toInput(eventsService, "PutRule", properties),
    targets: readEach(Targets, "#/Targets", (target, path) =>
      convert<Events.Target>(eventsService.model, "Target", target, path),
    ),
  }),
  {
    name: { property: "Name", mostLength: 64 },
    attributes: ["Arn", "RuleName"],
    tagging,
    isReplacedBy: anyOf("EventBusName"),
    async find({ events, name, spec }) {
      const { EventBusName } = spec.input;
      const arn = (await unless("ResourceNotFoundException", events("DescribeRule", { Name: name, EventBusName })))
        ?.Arn;
      if (!arn) return undefined;
      const { Tags } = await events("ListTagsForResource", { ResourceARN: arn });
      const bus = lastArnSegment(EventBusName ?? "default");
      const id = bus === "default" ? name : `${bus}|${name}`;
      return { id, arn, attributes: { Arn: arn, RuleName: name }, tags: tagsFrom(Tags) };
    },
    create: ({ events, spec, tags }) => events("PutRule", { ...spec.input, Tags: upperTags(tags) }),
    update: ({ events, spec }) => events("PutRule", spec.input),
    async configure(subject, before) {
      const { input, targets: Targets } = subject.spec;
      const { EventBusName } = input;
      await removeTargets(subject, EventBusName, dropped(idsOf(before?.targets), idsOf(Targets)));
      if (Targets.length === 0) return;
      const [failure] =
        (await subject.events("PutTargets", { Rule: subject.name, EventBusName, Targets })).FailedEntries ?? [];
      if (failure) throw resourceFault(`Target ${failure.TargetId}: ${failure.ErrorMessage}`);
    },
    async delete(subject) {
      const { EventBusName } = subject.spec.input;
      const { Targets } = await subject.events("ListTargetsByRule", { Rule: subject.name, EventBusName });
      await removeTargets(subject, EventBusName, idsOf(Targets));
      await subject.events("DeleteRule", { Name: subject.name, EventBusName });
    },
  },
);

export const resourceTypes = { "AWS::Events::EventBus": eventBus, "AWS::Events::Rule": rule };
