import Docker from "dockerode";
import { IMAGE } from "../demo/job-client.ts";

const engine = new Docker();

/** Runs `true` straight on the engine's API. Gives the time for create, start, wait and logs; the removal is extra. */
export async function runBare(): Promise<number> {
  const startedAt = performance.now();
  const container = await engine.createContainer({ Image: IMAGE, Cmd: ["true"] });
  try {
    await container.start();
    await container.wait();
    await container.logs({ stdout: true, stderr: true });
    return performance.now() - startedAt;
  } finally {
    await container.remove({ force: true });
  }
}
