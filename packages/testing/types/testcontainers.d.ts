import type { RunningSlipway, SlipwaySettings } from "./index.js";

export interface SlipwayContainerOptions extends SlipwaySettings {
  /** By default `slipway:local`. None is published, so build it from Slipway's repository. */
  image?: string;
  redisImage?: string;
}

/** Slipway and a Redis in containers. Jobs run beside them, on the same engine. */
export class SlipwayContainer {
  constructor(options?: SlipwayContainerOptions);
  start(): Promise<RunningSlipway>;
}
