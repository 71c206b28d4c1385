// Installs the system's Redis if there is none, where that takes no password. Run it under tsx.
// With `--to-start [FLAGS]` it does so only if `slipway start FLAGS` has no other way, and leaves complaints to that.
import { readSettings, SettingsError } from "../packages/config/src/index.ts";
import { engineObstacle, findRedisProgram, installRedis } from "../packages/managed-redis/src/index.ts";

const [mode, ...flags] = process.argv.slice(2);
const hasRedis = async () => (await findRedisProgram()) !== undefined;

async function startNeedsRedis() {
  const { startCommand } = await import("../apps/cli/src/commands/start.ts");
  const command = startCommand().configureOutput({ outputError() {} });
  // Help, or a mistake.
  if (command.parseOptions(flags).unknown.length > 0) return false;
  try {
    return !readSettings(command.opts(), process.env).redisUrl && (await engineObstacle()) !== undefined;
  } catch (error) {
    if (error instanceof SettingsError) return false;
    throw error;
  }
}

if (!(await hasRedis()) && (mode !== "--to-start" || (await startNeedsRedis()))) {
  const obstacle = await installRedis(console.error);
  // Most tests see no engine, so a Redis in a container would be of no use to them.
  if (mode !== "--to-start" && !(await hasRedis())) {
    console.error(`error: The tests need a Redis on PATH. ${obstacle ?? "The system's package is too old."}`);
    process.exitCode = 1;
  } else if (obstacle) console.error(`Redis could not be installed. ${obstacle}`);
}
