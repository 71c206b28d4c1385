// What the `docker` command would use, read from its variables and files. Importing this loads dockerode, which is slow.
export { type EngineEndpoint, findEngine } from "./find-engine.ts";
export { type RegistryAuth, registryAuthFor } from "./registry-credentials.ts";
