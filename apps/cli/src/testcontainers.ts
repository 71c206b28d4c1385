// What `import "slipway/testcontainers"` gives.
export { SlipwayContainer } from "./slipway-container.ts";
