/** Ids are task ids. The runtime's owner takes each task's next step. */
export const TASK_QUEUE = "task";

/** Ids are service ARNs. Any ecs-runtime process takes the service's next step. */
export const SERVICE_QUEUE = "service";
