import { AwsError, type Elb } from "@slipway/aws-protocol";
import type { Store } from "@slipway/store";
import { invalid } from "../errors.ts";

const MOST_TAGS = 50;

/** The last part of an ARN. */
export const newResourceId = (store: Store) => store.newId().replaceAll("-", "").slice(-16);

export function checkName(noun: string, name: string): void {
  const subject = `${noun} name '${name}'`;
  if (name.length > 32) throw invalid(`${subject} cannot be longer than '32' characters`);
  if (!/^[a-z\d-]+$/i.test(name)) {
    throw invalid(`${subject} can only contain characters that are alphanumeric characters or hyphens(-)`);
  }
  if (/^-|-$/.test(name)) throw invalid(`${subject} cannot begin or end with a hyphen(-)`);
}

export function withTags(current: Elb.Tag[], added: Elb.Tag[] = []): Elb.Tag[] {
  const keys = new Set(added.map(({ Key }) => Key));
  if (keys.size < added.length) throw new AwsError("DuplicateTagKeys", "Duplicate tag keys are not allowed");
  const tags = [...current.filter(({ Key }) => !keys.has(Key)), ...added.map((tag) => ({ Value: "", ...tag }))];
  if (tags.length > MOST_TAGS) throw new AwsError("TooManyTags", `A resource can have at most ${MOST_TAGS} tags`);
  return tags;
}
