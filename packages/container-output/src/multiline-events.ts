import type { Ecs } from "@slipway/aws-protocol";
import type { LogLine } from "./line-reader.ts";

const TWO_DIGITS_TO_59 = "[0-5][0-9]";
/** What each directive of `awslogs-datetime-format` matches. */
const DIRECTIVES: Record<string, string> = {
  "%a": "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)",
  "%A": "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
  "%w": "[0-6]",
  "%d": "(?:0[1-9]|[12][0-9]|3[01])",
  "%b": "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)",
  "%B": "(?:January|February|March|April|May|June|July|August|September|October|November|December)",
  "%m": "(?:0[1-9]|1[0-2])",
  "%Y": "[0-9]{4}",
  "%y": "[0-9]{2}",
  "%H": "(?:[01][0-9]|2[0-3])",
  "%I": "(?:0[0-9]|1[0-2])",
  "%p": "[AP]M",
  "%M": TWO_DIGITS_TO_59,
  "%S": TWO_DIGITS_TO_59,
  "%f": "[0-9]{6}",
  "%L": "\\.[0-9]{3}",
  "%z": "[+-][0-9]{4}",
  "%Z": "[A-Z]{1,4}T",
  "%j": "[0-3][0-9]{2}",
};

/** The pattern of a line that begins a log event, if events are to span lines. A format too is read as a pattern. */
export function eventStartOf({ logConfiguration }: Ecs.ContainerDefinition): string | undefined {
  const options = logConfiguration?.logDriver === "awslogs" ? logConfiguration.options : undefined;
  const format = options?.["awslogs-datetime-format"]?.replace(
    /%./g,
    (directive) => DIRECTIVES[directive] ?? directive,
  );
  return format || options?.["awslogs-multiline-pattern"] || undefined;
}

/** Go's syntax and its linear time, as in the real log driver. Throws if the pattern is malformed. */
export async function compileEventStart(pattern: string): Promise<(line: string) => boolean> {
  const compiled = (await import("re2js")).RE2JS.compile(pattern);
  return (line) => compiled.test(line);
}

/** Joins each line to the event before it, unless it begins one. As on AWS, every line keeps its newline. */
export class EventJoiner {
  /** The event that later lines may still join. It is stored with the cursor. */
  open: LogLine | undefined;
  /** Whether it has begun an event itself, beyond the open one that it was given. */
  hasBegunEvent = false;
  private readonly beginsEvent: (line: string) => boolean;
  private readonly maxEventBytes: number;

  constructor(beginsEvent: (line: string) => boolean, maxEventBytes: number, open: LogLine | undefined) {
    this.beginsEvent = beginsEvent;
    this.maxEventBytes = maxEventBytes;
    this.open = open;
  }

  /** Gives the events that are now whole. */
  join(lines: LogLine[]): LogLine[] {
    const events = this.open ? [{ ...this.open }] : [];
    let bytes = Buffer.byteLength(this.open?.message ?? "");
    for (const { timestamp, message } of lines) {
      const size = Buffer.byteLength(message) + 1;
      const text = size > this.maxEventBytes ? message : `${message}\n`;
      const last = events.at(-1);
      if (last && bytes + size <= this.maxEventBytes && !this.beginsEvent(message)) {
        last.message += text;
        bytes += size;
      } else {
        events.push({ timestamp, message: text });
        bytes = size;
        this.hasBegunEvent = true;
      }
    }
    this.open = events.pop();
    return events;
  }

  /** Gives the open event, which no more lines may join. */
  close(): LogLine[] {
    const events = this.open ? [this.open] : [];
    this.open = undefined;
    return events;
  }
}
