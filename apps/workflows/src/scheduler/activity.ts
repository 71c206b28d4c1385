// Apart from the rest of Scheduler, so that start-up can ask whether any of it is needed.
export const TICK_QUEUE = "schedule-tick";
export const INVOCATION_QUEUE = "schedule-invocation";
