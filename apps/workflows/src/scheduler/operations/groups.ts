import { nameFromReference, pageOfList, type Scheduler, type Scope, toSeconds } from "@slipway/aws-protocol";
import { idsOf, type Reader } from "@slipway/store";
import {
  conflict,
  DEFAULT_GROUP,
  type Group,
  groupArnOf,
  groups,
  groupsIn,
  invalid,
  type Operation,
  requireGroup,
  schedules,
  schedulesIn,
} from "../schedule.ts";

const MOST_TAGS = 50;
const DELETED_PER_COMMIT = 200;

function toWire(group: Group): Scheduler.ScheduleGroupSummary {
  const date = toSeconds(group.createdAtMs);
  return { Arn: groupArnOf(group), Name: group.name, State: "ACTIVE", CreationDate: date, LastModificationDate: date };
}

function withTags(group: Group, added: Scheduler.Tag[] = []): Group {
  const tags = [...new Map([...group.tags, ...added].map((tag) => [tag.Key, tag])).values()];
  if (tags.length > MOST_TAGS) throw invalid(`A schedule group can have at most ${MOST_TAGS} tags.`);
  return { ...group, tags };
}

export const createScheduleGroup: Operation<"CreateScheduleGroup"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { Name: name, ClientToken: clientToken } = input;
    const ScheduleGroupArn = groupArnOf({ scope, name });
    const existing = await tx.get(groups, ScheduleGroupArn);
    if (clientToken && existing?.clientToken === clientToken) return { ScheduleGroupArn };
    if (existing || name === DEFAULT_GROUP) throw conflict(`Schedule group ${name} already exists.`);
    tx.put(groups, withTags({ scope, name, clientToken, tags: [], createdAtMs: tx.nowMs }, input.Tags));
    return { ScheduleGroupArn };
  });

export const getScheduleGroup: Operation<"GetScheduleGroup"> = async ({ Name }, { store, scope }) =>
  toWire(await requireGroup(store, scope, Name));

export const listScheduleGroups: Operation<"ListScheduleGroups"> = async (input, { store, scope }) => {
  const all = [await requireGroup(store, scope), ...(await store.all(groups, groupsIn(scope)))];
  const { items, nextToken } = pageOfList(
    all.filter(({ name }) => name.startsWith(input.NamePrefix ?? "")),
    ({ name }) => name,
    { limit: input.MaxResults ?? 100, token: input.NextToken, refuse: invalid },
  );
  return { ScheduleGroups: items.map(toWire), NextToken: nextToken };
};

/** Its schedules go first, so a call that is cut short leaves none without a group. */
export const deleteScheduleGroup: Operation<"DeleteScheduleGroup"> = async ({ Name }, { store, scope }) => {
  if (Name === DEFAULT_GROUP) throw invalid("The default schedule group cannot be deleted.");
  const index = schedulesIn(scope, Name);
  for (let isGone = false; !isGone; ) {
    isGone = await store.transact(async (tx) => {
      const group = await requireGroup(tx, scope, Name);
      const isLast = (await tx.guardedSize(index)) <= DELETED_PER_COMMIT;
      const found = await tx.getMany(schedules, idsOf(await tx.scan(index, { limit: DELETED_PER_COMMIT })));
      for (const schedule of found) tx.delete(schedules, schedule);
      if (isLast) tx.delete(groups, group);
      return isLast;
    });
  }
  return {};
};

const groupAt = (reader: Reader, scope: Scope, arn: string) =>
  requireGroup(reader, scope, nameFromReference(arn, "scheduler", scope, "schedule-group/") ?? arn);

export const listTagsForResource: Operation<"ListTagsForResource"> = async ({ ResourceArn }, { store, scope }) => ({
  Tags: (await groupAt(store, scope, ResourceArn)).tags,
});

export const tagResource: Operation<"TagResource"> = ({ ResourceArn, Tags }, { store, scope }) =>
  store.transact(async (tx) => {
    tx.put(groups, withTags(await groupAt(tx, scope, ResourceArn), Tags));
    return {};
  });

export const untagResource: Operation<"UntagResource"> = ({ ResourceArn, TagKeys }, { store, scope }) =>
  store.transact(async (tx) => {
    const group = await groupAt(tx, scope, ResourceArn);
    tx.put(groups, { ...group, tags: group.tags.filter(({ Key }) => !TagKeys.includes(Key)) });
    return {};
  });
