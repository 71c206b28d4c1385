import type { Logs } from "@slipway/aws-protocol";

export const PAGE_LINES = 500;
const MOST_LINES = 3_000;
/** Three times the largest page that GetLogEvents gives. */
const MOST_CHARACTERS = 3 * 1024 * 1024;

export interface LogPage {
  events: Logs.OutputLogEvent[];
  backward?: string;
  forward?: string;
}

/** An unbroken run of a stream's lines, of bounded size. The rest stays on the server, a token away. */
export interface LogWindow {
  pages: LogPage[];
  hasEarlier: boolean;
  hasLater: boolean;
}

export type ReadPage = (
  from: Pick<Logs.GetLogEventsRequest, "nextToken" | "startFromHead" | "limit">,
) => Promise<LogPage>;

export type Move = "start" | "earlier" | "later" | "end";

/** Gives the same window if nothing has changed. */
export async function moveWindow(window: LogWindow | undefined, move: Move, read: ReadPage): Promise<LogWindow> {
  if (move === "start") {
    const page = await read({ startFromHead: true });
    return { pages: [page], hasEarlier: false, hasLater: await leadsToLines(page.forward, read) };
  }
  if (!window || (move === "end" && window.hasLater)) return readEnd(read);
  if (move === "earlier") {
    const page = await read({ nextToken: window.pages[0]?.backward });
    const hasEarlier = await leadsToLines(page.backward, read);
    return trim({ ...window, pages: [page, ...window.pages], hasEarlier }, "last");
  }
  const page = await read({ nextToken: window.pages.at(-1)?.forward });
  if (page.events.length === 0) return window.hasLater ? { ...window, hasLater: false } : window;
  // Whoever follows a flood wants its newest lines, and would otherwise fall ever further behind.
  if (move === "end" && page.events.length === PAGE_LINES) return readEnd(read);
  const pages = [...window.pages.filter(({ events }) => events.length > 0), page];
  return trim({ ...window, pages, hasLater: move === "later" && (await leadsToLines(page.forward, read)) }, "first");
}

async function readEnd(read: ReadPage): Promise<LogWindow> {
  const page = await read({});
  return { pages: [page], hasEarlier: await leadsToLines(page.backward, read), hasLater: false };
}

/** A short page proves nothing, since long lines cut it short too. */
async function leadsToLines(nextToken: string | undefined, read: ReadPage): Promise<boolean> {
  return (await read({ nextToken, limit: 1 })).events.length > 0;
}

function trim(window: LogWindow, drop: "first" | "last"): LogWindow {
  const events = window.pages.flatMap((page) => page.events);
  const characters = events.reduce((sum, { message = "" }) => sum + message.length, 0);
  if (events.length <= MOST_LINES && characters <= MOST_CHARACTERS) return window;
  return drop === "first"
    ? trim({ ...window, pages: window.pages.slice(1), hasEarlier: true }, drop)
    : trim({ ...window, pages: window.pages.slice(0, -1), hasLater: true }, drop);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's escape sequences start with ESC
const TERMINAL_ESCAPE = /\u001b\[[0-?]*[ -/]*[@-~]/g;

export const withoutEscapes = (message: string) => message.replace(TERMINAL_ESCAPE, "");
