import { createHash } from "node:crypto";
import { AwsError, type Ecs, type Scope, scopeKey } from "@slipway/aws-protocol";
import { launchDefinitions } from "@slipway/batch-state";
import type { OperationContext } from "../../operation.ts";

/** Registers one ECS task definition for each distinct spec, however many launches ask at once. */
export class TaskDefinitions {
  private readonly context: Pick<OperationContext, "store" | "ecs">;
  private readonly registering = new Map<string, Promise<string>>();

  constructor(context: Pick<OperationContext, "store" | "ecs">) {
    this.context = context;
  }

  /** Calls `use` with the definition's ARN, and again with a new one if a user has deregistered the old. */
  async withArn<T>(
    scope: Scope,
    definition: Ecs.RegisterTaskDefinitionRequest,
    use: (arn: string) => Promise<T>,
  ): Promise<T> {
    const hash = createHash("sha256")
      .update(scopeKey(scope) + JSON.stringify(definition))
      .digest("base64url");
    const known = await this.context.store.get(launchDefinitions, hash);
    try {
      if (known) return await use(known.taskDefinitionArn);
    } catch (error) {
      // ECS tells these from other refusals by their text alone.
      if (!(error instanceof AwsError && /^TaskDefinition (is inactive|not found)/.test(error.message))) throw error;
    }
    const registration =
      this.registering.get(hash) ??
      this.register(scope, definition, hash, known?.taskDefinitionArn).finally(() => this.registering.delete(hash));
    this.registering.set(hash, registration);
    return use(await registration);
  }

  private async register(
    scope: Scope,
    definition: Ecs.RegisterTaskDefinitionRequest,
    hash: string,
    unusableArn: string | undefined,
  ): Promise<string> {
    const { store, ecs } = this.context;
    const stored = (await store.get(launchDefinitions, hash))?.taskDefinitionArn;
    if (stored !== undefined && stored !== unusableArn) return stored;
    const { taskDefinition } = await ecs(scope, "RegisterTaskDefinition", definition);
    const taskDefinitionArn = taskDefinition?.taskDefinitionArn ?? "";
    await store.transact(async (tx) => {
      await tx.get(launchDefinitions, hash);
      tx.put(launchDefinitions, { hash, taskDefinitionArn });
    });
    return taskDefinitionArn;
  }
}
