import { taskIndexes, tasks } from "@slipway/ecs-state";
import type { AppContext, RouteTable } from "@slipway/service";

export const holdupRoutes: RouteTable<Pick<AppContext, "store" | "settings">> = {
  /** What keeps a task's containers from being made, if anything does. */
  async "GET /holdup/:taskId"({ param }, { store, settings }) {
    const task = await store.get(tasks, param("taskId"));
    const next = task?.desiredStatus === "RUNNING" && task.containers.find(({ runtimeId }) => runtimeId === undefined);
    if (!next) return {};
    const running = await store.size(taskIndexes.runningContainers);
    if (running > 0 && running + task.containers.length > settings.maxContainers) {
      return { containerLimit: settings.maxContainers };
    }
    return task.pullStartedAtMs === undefined ? {} : { pulling: next.image };
  },
};
