import { createContext, Script } from "node:vm";

/** AWS allows an expression one second. This leaves room for a busy machine. */
export const MOST_EVALUATION_MS = 3_000;

const script = new Script("work()");
let context: { work?: () => unknown } | undefined;

/** Interrupts `work` if it runs too long, even within a regular expression. */
export function withTimeLimit<T>(work: () => T): T {
  context ??= createContext({});
  context.work = work;
  try {
    return script.runInContext(context, { timeout: MOST_EVALUATION_MS });
  } finally {
    context.work = undefined;
  }
}
