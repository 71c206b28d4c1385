import { AwsError, ecsErrors, rangeCheck } from "@slipway/aws-protocol";

export const invalid = ecsErrors.invalidParameter;

export const checkRange = rangeCheck(invalid);

export function checkCount(subject: string, list: unknown[] | undefined, most: number): void {
  if (list && list.length > most) throw invalid(`${subject} can have at most ${most} items.`);
}

/** The rule for the names of clusters, families, containers and volumes. */
export function checkName(subject: string, name: string | undefined): void {
  if (!name) throw invalid(`${subject} should not be null or empty.`);
  if (name.length > 255) throw invalid(`${subject} should be 255 characters or less.`);
  if (!/^[\w-]+$/.test(name)) throw invalid(`${subject} contains invalid characters.`);
}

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
