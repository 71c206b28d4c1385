export { checkContainerProperties } from "./container-properties.ts";
export { type Platform, platformOf, platformOfEnvironment } from "./platform.ts";
export { checkRetryStrategy, checkTimeout, normalizeRetryStrategy } from "./retry-strategy.ts";
export { type Size, sizeOf, totalSizeOf } from "./size.ts";
export { checkTags } from "./tags.ts";
