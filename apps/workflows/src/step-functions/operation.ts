import type { Handler, StepFunctions } from "@slipway/aws-protocol";
import type { QueueWorker } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import type { Waiters } from "./waiters.ts";

export interface StepFunctionsContext extends AppContext {
  waiters: Waiters;
  executionWorker: QueueWorker;
  cleanupWorker: QueueWorker;
}

export type Operation<Name extends keyof StepFunctions.Operations> = Handler<
  StepFunctions.Operations,
  Name,
  StepFunctionsContext
>;
