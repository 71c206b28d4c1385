import type { Batch } from "@slipway/aws-protocol";
import { matchesPattern } from "@slipway/batch-state";
import { checkCount, checkRange, demand } from "./input-checks.ts";

/** Wider than the "alphanumeric" of the API reference, so as not to refuse what AWS might take. */
const SHARE_PATTERN = /^([\w-]{1,255}\*?|\*)$/;
const MOST_SHARES = 500;

const BARE_FAIRSHARE_POLICY = { shareDecaySeconds: 0, computeReservation: 0, shareDistribution: [] };

type Rules = Omit<Batch.UpdateSchedulingPolicyRequest, "arn">;

/** Checks a request's rules, and lays them over a policy's `current` ones. A policy with none is for fair shares. */
export function acceptRules({ fairsharePolicy, quotaSharePolicy }: Rules, current: Rules = {}): Rules {
  demand(!(fairsharePolicy && quotaSharePolicy), "Only one of fairsharePolicy and quotaSharePolicy can be set.");
  demand(
    !(current.fairsharePolicy && quotaSharePolicy) && !(current.quotaSharePolicy && fairsharePolicy),
    "A scheduling policy cannot change between fairsharePolicy and quotaSharePolicy.",
  );
  if (quotaSharePolicy || current.quotaSharePolicy)
    return { quotaSharePolicy: quotaSharePolicy ?? current.quotaSharePolicy };
  checkFairshare(fairsharePolicy);
  return { fairsharePolicy: { ...BARE_FAIRSHARE_POLICY, ...current.fairsharePolicy, ...fairsharePolicy } };
}

function checkFairshare(fairsharePolicy: Batch.FairsharePolicy = {}): void {
  const { shareDecaySeconds, computeReservation, shareDistribution = [] } = fairsharePolicy;
  checkRange("shareDecaySeconds", shareDecaySeconds, 0, 604_800);
  checkRange("computeReservation", computeReservation, 0, 99);
  checkCount("shareDistribution", shareDistribution, MOST_SHARES);
  for (const { shareIdentifier, weightFactor } of shareDistribution) {
    demand(
      SHARE_PATTERN.test(shareIdentifier),
      "shareIdentifier must be up to 255 letters, numbers, hyphens and underscores, and can end with an asterisk.",
    );
    checkRange("weightFactor", weightFactor, 0.0001, 999.9999);
  }

  const patterns = shareDistribution.map(({ shareIdentifier }) => shareIdentifier);
  for (const [i, pattern] of patterns.entries()) {
    const overlapping = patterns.find((other, j) => i !== j && matchesPattern(pattern, other));
    demand(overlapping === undefined, `The share identifiers ${pattern} and ${overlapping} overlap.`);
  }
}
