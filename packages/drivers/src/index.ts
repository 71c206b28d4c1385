export type * from "./container-access.ts";
export { ContainerRuntime } from "./containers/container-runtime.ts";
export { needsForwarder } from "./containers/forwarders.ts";
export * from "./driver.ts";
export type * from "./runtime.ts";
export { runtimeAnswers } from "./runtime-answers.ts";
export type { RuntimeOptions } from "./runtime-options.ts";
export { createRuntime } from "./runtimes.ts";
export { hasCode } from "./system-errors.ts";
