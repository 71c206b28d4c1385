/** Ids are scope keys. One pass admits and places the jobs of an account and region. */
export const SCHEDULE_QUEUE = "schedule";

/** Ids are job ids. A look launches, stops or times out the job's attempt. */
export const LAUNCH_QUEUE = "launch";

/** Ids name an attempt: see `attemptWatcher`. A look asks the executor about it, and updates its job. */
export const STATUS_SYNC_QUEUE = "status-sync";

/** Ids are those of arrays' parents, which can come in thousands and must not stand in front of launches. */
export const ARRAY_QUEUE = "array";

/** Ids are job queues' ARNs, so that queues take turns. A look tells some dependants that their dependency has ended. */
export const DEPENDENCY_QUEUE = "dependency";

/** Ids are ARNs. A look makes or deletes a compute environment's cluster, or empties a queue that is being deleted. */
export const PROVISION_QUEUE = "provision";

/** Ids are those of EKS jobs' attempts. The process that runs their pods takes the next step. */
export const POD_QUEUE = "pod";
