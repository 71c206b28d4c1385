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

/** Gives the time to create and start `count` containers at once; their removal is extra. */
export async function startBare(count: number, command: string[]): Promise<number> {
  const containers: Docker.Container[] = [];
  const start = async () => {
    const container = await engine.createContainer({ Image: IMAGE, Cmd: command, HostConfig: { Init: true } });
    containers.push(container);
    await container.start();
  };
  const startedAt = performance.now();
  const starts = Array.from({ length: count }, start);
  try {
    await Promise.all(starts);
    return performance.now() - startedAt;
  } finally {
    await Promise.allSettled(starts);
    await Promise.all(containers.map((container) => container.remove({ force: true })));
  }
}
