import { AwsError, ecsErrors, type Objection, type Principal, rangeCheck } from "@slipway/aws-protocol";

export const invalid = ecsErrors.invalidParameter;

export const checkRange = rangeCheck(invalid);

function refuse(objection: Objection): void {
  if (objection) throw invalid(objection);
}

export const tooMany = (subject: string, list: unknown[] | undefined, most: number): Objection =>
  list && list.length > most && `${subject} can have at most ${most} items.`;

export function checkCount(subject: string, list: unknown[] | undefined, most: number): void {
  refuse(tooMany(subject, list, most));
}

/** The rule for the names of clusters, families, containers and volumes. */
export function badName(subject: string, name: string | undefined): Objection {
  if (!name) return `${subject} should not be null or empty.`;
  if (name.length > 255) return `${subject} should be 255 characters or less.`;
  return !/^[\w-]+$/.test(name) && `${subject} contains invalid characters.`;
}

export function checkName(subject: string, name: string | undefined): void {
  refuse(badName(subject, name));
}

/** Batch's calls come from what it accepted and stored, perhaps under older rules, and those jobs must still run. */
export const isFromBatch = (principal: Principal) => principal.kind === "slipway" && principal.name === "batch";

/** What `check` refuses, if anything, for a caller that has another use for its rules. */
export function refusalFrom(check: () => void): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (error instanceof AwsError) return error.message;
    throw error;
  }
}

export function firstRepeat<T>(values: T[]): T | undefined {
  const seen = new Set<T>();
  return values.find((value) => seen.has(value) || !seen.add(value));
}
