import { describeRuntimeContract } from "../test-support/runtime-contract.ts";
import { create } from "./index.ts";

describeRuntimeContract((store) => create({ ...store, dataDir: "" }), {
  mergesChannels: true,
  hostLimitsOutput: true,
  stopTimeoutMs: 5_000,
});
