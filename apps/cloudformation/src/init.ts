import { setTimeout as sleep } from "node:timers/promises";
import { AwsError, DEFAULT_SCOPE } from "@slipway/aws-protocol";
import { type AppContext, StartupError } from "@slipway/service";
import { invalid, willPass } from "./errors.ts";
import type { CallContext } from "./operation.ts";
import { continueUpdateRollback, createStack, deleteStack, updateStack } from "./operations/index.ts";
import { findStack } from "./requests/find-stack.ts";
import { NO_UPDATES } from "./requests/stack-operation.ts";
import { isUnfinished, type StackRecord, withResources } from "./state/stack.ts";
import { MOST_TEMPLATE_BYTES } from "./template/document.ts";
import { readTemplateFile } from "./template/file.ts";

const StackName = "slipway-init";
const LOOK_EVERY_MS = 25;
const SAY_SLOW_AFTER_MS = 5_000;
const GIVE_UP_AFTER_MS = 10 * 60_000;

/** Creates or updates one stack from the file, and returns when it is complete. */
export async function applyInitTemplate(app: AppContext, path: string): Promise<void> {
  const scope = { ...DEFAULT_SCOPE, region: app.settings.initRegion };
  const context: CallContext = {
    ...app,
    scope,
    principal: { kind: "slipway", name: "init" },
    mostBodyBytes: MOST_TEMPLATE_BYTES,
  };
  try {
    await new InitStack(context, app.log).apply(await readTemplateFile(path));
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    throw new StartupError(`Cannot apply ${path}: ${error.message.replace(/\s+/g, " ")}`);
  }
}

class InitStack {
  private readonly context: CallContext;
  private readonly log: AppContext["log"];
  private readonly beganAt = performance.now();
  private hasSaidSlow = false;

  constructor(context: CallContext, log: AppContext["log"]) {
    this.context = context;
    this.log = log;
  }

  async apply(TemplateBody: string): Promise<void> {
    const existing = await this.usableStack();
    const input = {
      StackName,
      TemplateBody,
      Capabilities: ["CAPABILITY_NAMED_IAM" as const],
      RetainExceptOnCreate: true,
    };
    for (;;) {
      try {
        await (existing ? updateStack : createStack)(input, this.context);
        break;
      } catch (error) {
        if (error instanceof AwsError && error.message === NO_UPDATES) return;
        // Run alone, this service may be up before the gateway is.
        if (!(error instanceof AwsError && willPass(error))) throw error;
        await this.pause("the other services");
      }
    }
    const stack = await this.settled();
    if (stack?.status === "CREATE_COMPLETE" || stack?.status === "UPDATE_COMPLETE") return;
    throw invalid(stack?.operation.failure ?? `The stack ${StackName} was deleted.`);
  }

  /** Clears up after an earlier start that failed. */
  private async usableStack(): Promise<StackRecord | undefined> {
    const { status = "" } = (await this.settled()) ?? {};
    if (/^(ROLLBACK|DELETE|REVIEW)_/.test(status)) await deleteStack({ StackName }, this.context);
    if (status === "UPDATE_ROLLBACK_FAILED") await continueUpdateRollback({ StackName }, this.context);
    return this.settled();
  }

  private async settled(): Promise<StackRecord | undefined> {
    for (;;) {
      const stack = await findStack(this.context.store, this.context.scope, StackName);
      if (!stack || !isUnfinished(stack)) return stack;
      const { resources } = await withResources(this.context.store, stack);
      const names = resources.filter(({ work }) => work).map(({ logicalId }) => logicalId);
      await this.pause(names.join(", ") || "the provisioner");
    }
  }

  private async pause(waitsFor: string): Promise<void> {
    const waitedMs = performance.now() - this.beganAt;
    if (waitedMs > GIVE_UP_AFTER_MS)
      throw invalid(`It still waits for ${waitsFor} after ${GIVE_UP_AFTER_MS / 60_000} minutes.`);
    if (waitedMs > SAY_SLOW_AFTER_MS && !this.hasSaidSlow) {
      this.hasSaidSlow = true;
      this.log.info(`The stack ${StackName} is waiting for ${waitsFor}.`);
    }
    await sleep(LOOK_EVERY_MS);
  }
}
