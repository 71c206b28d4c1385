import type { AttemptReport, Job, JobSpec, Placement } from "@slipway/batch-state";
import type { Watcher } from "@slipway/store";

export interface Launch {
  job: Job;
  placement: Placement;
  spec: JobSpec;
}

/**
 * Runs jobs' attempts, and is all that Batch knows of them. An attempt is named by its placement's `taskArn`.
 * A call that rejects has decided nothing, and is made again later.
 */
export interface Executor {
  /**
   * Starts the attempt once, however often it is asked, and has `watcher` woken at each change.
   * A refusal means that no attempt was made, and that a retry would fare no better.
   */
  launch(launch: Launch, watcher: Watcher): Promise<AttemptReport | { refusal: string }>;
  /** Nothing only if it is certain that there is no such attempt. */
  describe(taskArn: string): Promise<AttemptReport | undefined>;
  /** Leaves out the attempts that do not exist, and those whose records are damaged. */
  describeMany(taskArns: string[]): Promise<AttemptReport[]>;
  stop(taskArn: string, reason: string): Promise<void>;
}
