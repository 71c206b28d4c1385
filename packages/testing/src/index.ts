export type { RunningSlipway, StartOptions } from "../types/index.js";
export type { SlipwayContainer, SlipwayContainerOptions } from "../types/testcontainers.js";
export { runningSlipway } from "./running-slipway.ts";
