import { logsErrors, parseArn } from "@slipway/aws-protocol";
import type { LogGroup } from "@slipway/logs-state";
import { changeLogGroup } from "../change-log-group.ts";
import { resolveLogGroup } from "../group-reference.ts";
import { checkGroupSettings } from "../log-group-rules.ts";
import type { Operation } from "../operation.ts";

const MAX_TAGS = 50;

export const tagResource: Operation<"TagResource"> = ({ resourceArn, tags }, context) =>
  changeLogGroup(context, checkedArn(resourceArn), adding(tags, logsErrors.tooManyTags));

export const untagResource: Operation<"UntagResource"> = ({ resourceArn, tagKeys }, context) =>
  changeLogGroup(context, checkedArn(resourceArn), removing(tagKeys));

export const listTagsForResource: Operation<"ListTagsForResource"> = async ({ resourceArn }, { store, scope }) =>
  tagsOf(await resolveLogGroup(store, scope, { logGroupIdentifier: checkedArn(resourceArn) }));

export const tagLogGroup: Operation<"TagLogGroup"> = ({ logGroupName, tags }, context) =>
  changeLogGroup(context, logGroupName, adding(tags, logsErrors.invalidParameter));

export const untagLogGroup: Operation<"UntagLogGroup"> = ({ logGroupName, tags }, context) =>
  changeLogGroup(context, logGroupName, removing(tags));

export const listTagsLogGroup: Operation<"ListTagsLogGroup"> = async (input, { store, scope }) =>
  tagsOf(await resolveLogGroup(store, scope, input));

function checkedArn(resourceArn: string): string {
  if (parseArn(resourceArn)?.service !== "logs") throw logsErrors.validation("Invalid resourceArn");
  return resourceArn;
}

const tagsOf = ({ tags }: LogGroup) => ({ tags: Object.fromEntries(tags) });

const adding = (added: Record<string, string>, refusal: (message: string) => Error) => (group: LogGroup) => {
  checkGroupSettings({ tags: added });
  const tags = [...new Map([...group.tags, ...Object.entries(added)])];
  if (tags.length > MAX_TAGS) throw refusal(`A log group can have at most ${MAX_TAGS} tags.`);
  return { tags };
};

const removing = (keys: string[]) => (group: LogGroup) => ({ tags: group.tags.filter(([key]) => !keys.includes(key)) });
