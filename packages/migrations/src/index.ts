import type { Migration } from "@slipway/store";

/** Adding one is what raises the format version. Each is loaded only by a start that needs it. */
export const MIGRATIONS: Migration[] = [async (store) => (await import("./to-format-2.ts")).toFormat2(store)];
