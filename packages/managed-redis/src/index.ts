export { diskIsFull, freeBytes, isDiskFull } from "./disk-space.ts";
export { DataFolderError, hasCode, ManagedRedisError } from "./errors.ts";
export { lockDataFolder } from "./lock.ts";
export { type ManagedRedis, openManagedRedis } from "./managed-redis.ts";
export { findRedisProgram } from "./native-server.ts";
export { engineObstacle } from "./redis-container.ts";
export type { RedisFolder } from "./redis-folder.ts";
export { installCommand, installRedis } from "./system-package.ts";
