import { fileURLToPath } from "node:url";
import { createBatch } from "@slipway/batch";
import { createCloudFormation } from "@slipway/cloudformation";
import { createEcsRuntime } from "@slipway/ecs-runtime";
import { createGateway } from "@slipway/gateway";
import { createLogs } from "@slipway/logs";
import { createNeighbours } from "@slipway/neighbours";
import { ADMIN_PREFIX, type Program } from "@slipway/service";

/** Every service in one process, where a request between them is a function call. */
export const allInOne: Program = {
  name: "gateway",
  folderLock: "required",
  isWhole: true,
  isGateway: true,
  sweeper: [process.execPath, fileURLToPath(new URL("./sweep.js", import.meta.url))],
  async assemble(host) {
    const { mount } = host;
    // A task that starts during the reconcile may need its secrets.
    const neighbours = await mount(createNeighbours);
    // Tasks are reconciled before the jobs that depend on them.
    const logs = await mount(createLogs);
    const ecs = await mount(createEcsRuntime);
    const batch = await mount((context) => createBatch(context, ecs));
    // Stacks need all the others.
    const cloudformation = await mount(createCloudFormation);
    return createGateway({ "ecs-runtime": ecs, batch, logs, neighbours, cloudformation }, host);
  },
  greeting: (url) =>
    [
      `Slipway is ready at ${url}`,
      `Its web console is at ${url}${ADMIN_PREFIX}`,
      "",
      // Without the second, `slipway reset` would go to the default port, which may be another Slipway's.
      `  export AWS_ENDPOINT_URL=${url} SLIPWAY_ENDPOINT=${url}`,
      "  export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_DEFAULT_REGION=us-east-1 AWS_REGION=us-east-1",
      "",
    ].join("\n"),
};
