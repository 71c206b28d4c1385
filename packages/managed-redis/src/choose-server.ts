import { ContainerServer, redisImage } from "./container-server.ts";
import { ManagedRedisError } from "./errors.ts";
import { findRedisProgram, isNativeRunning, NativeServer } from "./native-server.ts";
import { engineObstacle } from "./redis-container.ts";
import type { Server } from "./server.ts";
import { oldestVersionFor } from "./snapshots.ts";
import { installCommand } from "./system-package.ts";

/** The server that runs on the folder now, of either kind. */
export async function runningServer(folder: string): Promise<Server | undefined> {
  if (isNativeRunning(folder)) return new NativeServer(folder);
  const container = ContainerServer.leftIn(folder);
  return (await container?.isRunning()) ? container : undefined;
}

/** The folder's server if it has one, else the least intrusive way to get one. */
export async function chooseServer(
  folder: string,
  isEphemeral: boolean,
  notify: (message: string) => void,
): Promise<Server> {
  const lastContainer = ContainerServer.leftIn(folder, isEphemeral);
  // Even if it is dead, it is what holds the data.
  if (isEphemeral && lastContainer) return lastContainer;
  const running = await runningServer(folder);
  if (running) return running;
  await lastContainer?.remove();
  await ContainerServer.removeFromBeforeMove(folder);

  const program = await findRedisProgram(folder);
  if (program) return new NativeServer(folder, program);

  const obstacle = await engineObstacle();
  if (obstacle) {
    const command = installCommand();
    throw new ManagedRedisError(
      `Slipway needs redis-server or valkey-server ${oldestVersionFor(folder)} or newer on PATH, or Docker. ` +
        `${obstacle}${command ? ` To install Redis, run: ${command}` : ""}`,
    );
  }
  notify(`No suitable redis-server is on PATH, so Redis runs in a container of ${redisImage()}.`);
  return ContainerServer.create(folder, isEphemeral, lastContainer);
}
