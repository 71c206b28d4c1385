import { type Runtime, RuntimeUnavailableError, type TaskSummary } from "@slipway/drivers";

/** None if the runtime is away. A runtime sees only the tasks of its own store. */
export async function listOurs(runtime: Runtime): Promise<TaskSummary[]> {
  try {
    return await runtime.list();
  } catch (error) {
    if (error instanceof RuntimeUnavailableError) return [];
    throw error;
  }
}
