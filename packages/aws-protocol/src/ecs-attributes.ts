/** Slipway's one addition to what DescribeTasks says: the task waits under `--max-containers`, which is the value. */
export const CONTAINER_LIMIT_ATTRIBUTE = "slipway.waiting-under-max-containers";
