import { once } from "node:events";
import { AwsError } from "@slipway/aws-protocol";
import type { Connection } from "../client/connection.ts";
import { paint, printable, toJson } from "../terminal/text.ts";
import type { LogSource } from "./log-sources.ts";

export interface TailOptions {
  json?: boolean;
  timestamps?: boolean;
  /** Begin with this many lines of each stream that the first call names. */
  tail?: number;
  beforePrinting?(): void;
}

/** Prints each line of some log streams once, however often it is asked. */
export class LogTail {
  private readonly slipway: Connection;
  private readonly options: TailOptions;
  private readonly tokens = new Map<string, string | undefined>();
  private tail: number | undefined;

  constructor(slipway: Connection, options: TailOptions) {
    this.slipway = slipway;
    this.options = options;
    this.tail = options.tail;
  }

  /** Reads a page of each stream. Answers whether any had new lines, and so may have more. */
  async printSome(sources: LogSource[]): Promise<boolean> {
    let hasNews = false;
    for (const source of sources) {
      // A later attempt's lines wait until an earlier one's are out. Containers of one task take turns.
      if (hasNews && !source.container) break;
      hasNews = (await this.printPage(source)) || hasNews;
    }
    if (!hasNews) this.tail = undefined;
    return hasNews;
  }

  private async printPage(source: LogSource): Promise<boolean> {
    const key = JSON.stringify(source);
    const nextToken = this.tokens.get(key);
    const limit = nextToken ? undefined : this.tail;
    const scope = { ...this.slipway.scope, region: source.region ?? this.slipway.scope.region };
    const request = {
      logGroupName: source.group,
      logStreamName: source.stream,
      startFromHead: !limit,
      limit,
      nextToken,
    };
    const page = await this.slipway.logs(scope, "GetLogEvents", request).catch((error) => {
      // A stream is made with its container.
      if (!(error instanceof AwsError && error.code === "ResourceNotFoundException")) throw error;
    });
    if (!page?.events?.length) return false;
    this.options.beforePrinting?.();
    const lines = page.events.map(({ timestamp = 0, message = "" }) => `${this.format(source, timestamp, message)}\n`);
    this.tokens.set(key, page.nextForwardToken);
    // Whoever listens for errors on stdout deals with them.
    if (!process.stdout.write(lines.join(""))) await once(process.stdout, "drain").catch(() => {});
    return true;
  }

  /** The message is printed as it is, colours and all, as `docker logs` would. */
  private format({ stream, container }: LogSource, timestamp: number, message: string): string {
    if (this.options.json) return toJson({ timestamp, logStreamName: stream, container, message }, 0);
    const time = this.options.timestamps ? `${new Date(timestamp).toISOString()} ` : "";
    const prefix = time + (container ? `${printable(container)} | ` : "");
    return (prefix && paint("dim", prefix)) + message;
  }
}
