import type { S3 } from "@slipway/aws-protocol";
import { invalidArgument, invalidRequest, malformedXml } from "./errors.ts";

const MOST_RULES = 1_000;
const LONGEST_ID = 255;
const DAY_SECONDS = 86_400;
const ACTIONS = [
  "Expiration",
  "Transitions",
  "NoncurrentVersionExpiration",
  "NoncurrentVersionTransitions",
  "AbortIncompleteMultipartUpload",
] as const;

/** They are never acted on, but those that S3 would refuse are refused. */
export function checkLifecycleRules(rules: S3.LifecycleRule[]): S3.LifecycleRule[] {
  if (rules.length === 0 || rules.length > MOST_RULES) throw malformedXml();
  const ids = rules.flatMap(({ ID }) => ID ?? []);
  if (ids.some((id) => id.length > LONGEST_ID))
    throw invalidArgument(`ID length should not exceed allowed limit of ${LONGEST_ID}`);
  if (new Set(ids).size < ids.length)
    throw invalidArgument("Rule ID must be unique. Found same ID for more than one rule");
  for (const rule of rules) {
    const { Expiration = {}, Transitions = [] } = rule;
    if (rule.Filter && rule.Prefix !== undefined) throw malformedXml();
    if (!ACTIONS.some((action) => rule[action]))
      throw invalidRequest("At least one action needs to be specified in a rule");
    if ((Expiration.Days ?? 1) < 1) throw invalidArgument("'Days' for Expiration action must be a positive integer");
    if ([Expiration, ...Transitions].some((action) => (action.Date ?? 0) % DAY_SECONDS !== 0)) {
      throw invalidArgument("'Date' must be at midnight GMT");
    }
  }
  return rules;
}
