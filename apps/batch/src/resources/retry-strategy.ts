import type { Batch } from "@slipway/aws-protocol";
import { checkCount, checkOneOf, checkRange, demand } from "./input-checks.ts";

const MOST_ATTEMPTS = 10;
const MOST_RULES = 5;
const LONGEST_PATTERN = 512;
const LEAST_TIMEOUT_SECONDS = 60;

export function checkRetryStrategy(strategy: Batch.RetryStrategy | undefined): void {
  if (!strategy) return;
  const { attempts, evaluateOnExit = [] } = strategy;
  // Also of an empty one: apache/airflow 35789.
  demand(attempts !== undefined, "RetryAttempts must be provided with retry strategy.");
  checkRange("RetryAttempts", attempts, 1, MOST_ATTEMPTS);
  checkCount("evaluateOnExit", evaluateOnExit, MOST_RULES);
  for (const { action, onExitCode = "", onReason = "", onStatusReason = "" } of evaluateOnExit) {
    checkOneOf("EvaluateOnExit action", action.toUpperCase(), ["RETRY", "EXIT"]);
    demand(
      onExitCode || onReason || onStatusReason,
      "EvaluateOnExit should contain at least one of onExitCode, onReason or onStatusReason",
    );
    for (const [name, pattern] of Object.entries({ onExitCode, onReason, onStatusReason })) {
      demand(pattern.length <= LONGEST_PATTERN, `${name} can have at most ${LONGEST_PATTERN} characters.`);
      demand(!pattern.slice(0, -1).includes("*"), `${name} can have an asterisk only at its end.`);
    }
    demand(/^\d*\*?$/.test(onExitCode), "onExitCode can contain only numbers, and can end with an asterisk.");
  }
}

/** As AWS gives it back: `evaluateOnExit` is always there, with its actions in lower case. */
export function normalizeRetryStrategy(strategy: Batch.RetryStrategy | undefined): Batch.RetryStrategy | undefined {
  if (!strategy) return undefined;
  const { evaluateOnExit = [] } = strategy;
  return {
    ...strategy,
    evaluateOnExit: evaluateOnExit.map((rule) => ({ ...rule, action: rule.action.toLowerCase() })),
  };
}

export function checkTimeout({ attemptDurationSeconds }: Batch.JobTimeout = {}): void {
  demand(
    attemptDurationSeconds === undefined || attemptDurationSeconds >= LEAST_TIMEOUT_SECONDS,
    `AttemptDurationSeconds in Timeout must be at least ${LEAST_TIMEOUT_SECONDS} seconds.`,
  );
}
