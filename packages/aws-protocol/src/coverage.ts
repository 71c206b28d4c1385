import type { ServiceModel } from "./model.ts";

/**
 * What Slipway offers of one AWS service. Its module loads this only to explain a refusal, and `npm run coverage`
 * writes docs/coverage.md from those of all modules.
 */
export interface ServiceCoverage {
  title: string;
  /** Named for their operations. An operation works if it has one. */
  handlers: object;
  /** Given a model, the page also names each operation that has no handler. */
  model?: Pick<ServiceModel, "operations">;
  notes: CoverageNotes[];
}

/** All text is Markdown, but for the reasons of refused operations, which clients see too. */
export interface CoverageNotes {
  /** Sets these notes apart from the service's others. */
  title?: string;
  paragraphs?: string[];
  /** Operations whose handlers keep and return a resource that has no effect. */
  storedOnlyOperations?: OperationNote[];
  /** Why operations have no handler. The first match counts, and a handler beats any. */
  refusedOperations?: OperationNote[];
  /** These three have a field or feature as the key, and a remark or reason as the value. */
  works?: Record<string, string>;
  storedOnly?: Record<string, string>;
  refused?: Record<string, string>;
  /** From AWS. */
  differences?: string[];
}

export interface OperationNote {
  operations: RegExp;
  reason: string;
}

export function reasonFor(
  operation: string,
  kind: "storedOnlyOperations" | "refusedOperations",
  notes: CoverageNotes[],
): string | undefined {
  return notes.flatMap((part) => part[kind] ?? []).find(({ operations }) => operations.test(operation))?.reason;
}
