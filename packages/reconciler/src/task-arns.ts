import { taskArnOf, tasks } from "@slipway/ecs-state";
import type { ArnsById } from "./history.ts";

export const taskArnsById: ArnsById = async (reader, ids) =>
  new Map((await reader.getMany(tasks, ids)).map((task) => [task.id, taskArnOf(task)]));
