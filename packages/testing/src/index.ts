export type { RunningSlipway, StartOptions } from "../types/index.js";
export { runningSlipway } from "./running-slipway.ts";
