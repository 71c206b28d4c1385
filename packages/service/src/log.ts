import { AwsError } from "@slipway/aws-protocol";
import type { Settings } from "@slipway/config";
import { StoreUnavailableError } from "@slipway/store";
import pino from "pino";

export interface Log {
  /** Lets a hot path skip the work of describing itself. */
  isDebug: boolean;
  debug(message: string, fields?: Record<string, unknown>): void;
  info(message: string): void;
  /** The same warning is printed at most once a minute. */
  warn(message: string): void;
  /** Reports a failure in background work, which will be tried again. */
  failure(error: unknown): void;
}

const REPEAT_AFTER_MS = 60_000;
const MOST_REMEMBERED = 1_000;

export function createLog(
  write: (line: string) => void = (line) => console.error(line),
  level: Settings["logLevel"] = "info",
): Log {
  const logger = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write: (entry) => write(toLine(JSON.parse(entry))) },
  );
  const reportedAt = new Map<string, number>();
  const report = (severity: "warn" | "error", message: string) => {
    const now = performance.now();
    if (now - (reportedAt.get(message) ?? -Infinity) < REPEAT_AFTER_MS) return;
    if (reportedAt.size >= MOST_REMEMBERED) reportedAt.clear();
    reportedAt.set(message, now);
    logger[severity](message);
  };
  return {
    isDebug: logger.isLevelEnabled("debug"),
    debug: (message, fields = {}) => logger.debug(fields, message),
    info: (message) => logger.info(message),
    warn: (message) => report("warn", message),
    failure: (error) => report("error", describeFailure(error)),
  };
}

/** Lines are for people. A failure reads as a warning, since the work is tried again. */
function toLine({ level, time, msg, ...fields }: Record<string, unknown>): string {
  if (level === "info") return String(msg);
  if (level !== "debug") return `warning: ${msg}`;
  const pairs = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return `debug: ${time} ${msg}${pairs.join("")}`;
}

/** An outage is one line, however much work it holds up. Anything else is a fault, and keeps its stack. */
function describeFailure(error: unknown): string {
  const chain: Error[] = [];
  for (let link = error; link instanceof Error; link = link.cause) chain.push(link);
  const outage = chain.find(
    (link) => link instanceof StoreUnavailableError || (link instanceof AwsError && link.status === 503),
  );
  if (outage) return outage.message;
  const root = chain.pop();
  return [...chain.map(({ message }) => message), root?.stack ?? String(error)].join(": ");
}
