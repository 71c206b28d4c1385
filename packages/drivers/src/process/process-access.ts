import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { PassThrough } from "node:stream";
import type { ContainerAccess, ExecSession } from "../container-access.ts";
import { ContainerError } from "../driver.ts";
import type { ContainerFolder } from "./container-folder.ts";

export function processAccess(folderOf: (id: string) => ContainerFolder | undefined): ContainerAccess {
  return {
    whereabouts: async () => ({ kind: "loopback" }),
    describe: async () => undefined,
    async exec(id, { command }) {
      const folder = folderOf(id);
      const surroundings = (await folder?.state())?.status === "running" && (await folder?.surroundings());
      if (!surroundings) throw new ContainerError("The container is not running.");
      return run(command, surroundings.environment, surroundings.cwd);
    },
  };
}

async function run([program = "", ...args]: string[], env: Record<string, string>, cwd: string): Promise<ExecSession> {
  // In a group of its own, so that all that it starts can be ended with it.
  const child = spawn(program, args, { env, cwd, detached: true });
  await once(child, "spawn").catch((cause: Error) => {
    throw new ContainerError(`Cannot run ${program}: ${cause.message}`, { cause });
  });
  const output = new PassThrough({ objectMode: true });
  const copies = (["stdout", "stderr"] as const).map(async (channel) => {
    for await (const data of child[channel]) if (!output.write({ channel, data })) await once(output, "drain");
  });
  void Promise.allSettled(copies).then(() => output.end());
  const exited = new Promise<number>((resolve) =>
    child.on("exit", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : Number(code))),
  );
  return {
    hasTerminal: false,
    input: child.stdin.on("error", () => {}),
    output,
    resize: async () => {},
    exitCode: () => exited,
    close() {
      try {
        // Until the child is reaped, no other group can have its id.
        if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}
