import type { Caller, CloudFormation, Handler } from "@slipway/aws-protocol";
import type { AppContext } from "@slipway/service";

export interface OperationContext extends Pick<AppContext, "store" | "settings" | "gateway"> {
  /** The most that `TemplateBody` may hold. */
  mostBodyBytes: number;
}

export type CallContext = OperationContext & Caller;
export type Operation<Name extends keyof CloudFormation.Operations> = Handler<
  CloudFormation.Operations,
  Name,
  OperationContext
>;
