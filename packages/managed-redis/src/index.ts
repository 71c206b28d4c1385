export { DataFolderError, ManagedRedisError } from "./errors.ts";
export { lockDataFolder } from "./lock.ts";
export { type ManagedRedis, openManagedRedis } from "./managed-redis.ts";
export { findRedisProgram } from "./native-server.ts";
