/** Ids are task ids. The engine's owner takes each task's next step. */
export const TASK_QUEUE = "task";

/** Ids are task ARNs. Batch reads the task through ECS's API and updates its job. */
export const STATUS_SYNC_QUEUE = "status-sync";

/** Changes to a task whose `startedBy` begins with this go to the status-sync queue. */
export const STARTED_BY_BATCH = "aws-batch/";

/** Ids are service ARNs. Any ecs-runtime process takes the service's next step. */
export const SERVICE_QUEUE = "service";
