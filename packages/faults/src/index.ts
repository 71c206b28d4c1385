export { type Fault, type FaultKind, type FaultRequest, faultRequestSchema } from "./fault.ts";
export { FaultList } from "./fault-list.ts";
