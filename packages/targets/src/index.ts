// How rules and schedules start jobs, tasks and executions, and send messages.
export { type Invocation, kindOfTarget, retryTimeOf, withoutRequestId } from "./invocation.ts";
export { onceFor, send } from "./send.ts";
export { parseShallowObject } from "./shallow-json.ts";
