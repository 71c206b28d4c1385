import type { Watcher } from "@slipway/store";
import { NO_EKS } from "../jobs/refusals.ts";
import type { Executor, Launch } from "./executor.ts";

/** Gives each attempt to its executor. There is none for EKS unless Slipway has a cluster. */
export class Executors implements Executor {
  private readonly ecs: Executor;
  private readonly eks: Executor | undefined;

  constructor(ecs: Executor, eks: Executor | undefined) {
    this.ecs = ecs;
    this.eks = eks;
  }

  async launch(launch: Launch, watcher: Watcher) {
    if (!launch.spec.pod) return this.ecs.launch(launch, watcher);
    return this.eks?.launch(launch, watcher) ?? { refusal: NO_EKS };
  }

  async describe(taskArn: string) {
    return (await this.eks?.describe(taskArn)) ?? this.ecs.describe(taskArn);
  }

  async describeMany(taskArns: string[]) {
    const pods = (await this.eks?.describeMany(taskArns)) ?? [];
    const found = new Set(pods.map(({ taskArn }) => taskArn));
    return [...pods, ...(await this.ecs.describeMany(taskArns.filter((arn) => !found.has(arn))))];
  }

  async stop(taskArn: string, reason: string) {
    const executor = (await this.eks?.describe(taskArn)) ? this.eks : this.ecs;
    await executor?.stop(taskArn, reason);
  }
}
