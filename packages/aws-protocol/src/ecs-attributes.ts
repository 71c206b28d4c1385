/** Slipway's own attribute in DescribeTasks: the task waits under `--max-containers`, which is the value. */
export const CONTAINER_LIMIT_ATTRIBUTE = "slipway.waiting-under-max-containers";

/** Slipway's own too: the runtime cannot run the task yet, or cannot reach it. The value is its reason. */
export const WAITING_REASON_ATTRIBUTE = "slipway.waiting-reason";
