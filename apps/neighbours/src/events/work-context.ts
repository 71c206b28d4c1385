import type { AppContext } from "@slipway/service";

export interface WorkContext extends Pick<AppContext, "store" | "gateway" | "settings" | "modules"> {
  /** Says why an event went nowhere. */
  warn(message: string): void;
}
