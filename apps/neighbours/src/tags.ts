import type { Refusal } from "@slipway/aws-protocol";
import { z } from "zod";

const MOST_TAGS = 50;
const LONGEST_KEY = 128;
const LONGEST_VALUE = 256;

export const tagsSchema = z.array(z.object({ Key: z.string(), Value: z.string() }));
export type Tags = z.infer<typeof tagsSchema>;

/** Checks a request's tags and lays them over `current`. */
export function addTags(current: Tags, added: Partial<Tags[number]>[] | undefined, refuse: Refusal): Tags {
  const tags = new Map(current.map(({ Key, Value }) => [Key, Value]));
  for (const { Key = "", Value = "" } of added ?? []) {
    if (!Key || Key.length > LONGEST_KEY || Value.length > LONGEST_VALUE) {
      throw refuse(`A tag's key has 1 to ${LONGEST_KEY} characters, and its value at most ${LONGEST_VALUE}.`);
    }
    if (/^aws:/i.test(Key)) throw refuse("Tag keys that start with 'aws:' are reserved.");
    tags.set(Key, Value);
  }
  if (tags.size > MOST_TAGS) throw refuse(`A resource can have at most ${MOST_TAGS} tags.`);
  return Array.from(tags, ([Key, Value]) => ({ Key, Value }));
}

export function removeTags(current: Tags, keys: string[]): Tags {
  return current.filter(({ Key }) => !keys.includes(Key));
}
