import { checkCluster } from "@slipway/drivers/kubernetes";
import { type AppContext, StartupError } from "@slipway/service";
import { EksExecutor } from "./eks-executor.ts";
import { PodSupervisor } from "./pod-supervisor.ts";

export interface Eks {
  executor: EksExecutor;
  supervisor: PodSupervisor;
}

export function createEks(context: AppContext): Eks {
  try {
    checkCluster(context.settings);
  } catch (cause) {
    throw new StartupError(`Cannot use Kubernetes: ${(cause as Error).message}`, { cause });
  }
  return { executor: new EksExecutor(context), supervisor: new PodSupervisor(context) };
}
