// Batch and ECS on the idle driver, answering Batch's API.
import { createBatch } from "@slipway/batch";
import { createEcsRuntimeOn } from "@slipway/ecs-runtime";
import { runAlone } from "@slipway/service";
import { createIdleDriver } from "./idle-driver.ts";

await runAlone({
  name: "batch",
  folderLock: "required",
  async assemble({ mount }) {
    const ecs = await mount((context) => createEcsRuntimeOn(createIdleDriver(), context));
    return mount((context) => createBatch(context, ecs));
  },
});
