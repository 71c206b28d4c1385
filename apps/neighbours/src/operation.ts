import type {
  AutoScaling,
  CloudMap,
  CloudWatch,
  Ec2,
  Events,
  Handler,
  Iam,
  SecretsManager,
  Ssm,
  Sts,
} from "@slipway/aws-protocol";
import type { AppContext } from "@slipway/service";

export type CloudMapOperation<Name extends keyof CloudMap.Operations> = Handler<CloudMap.Operations, Name, AppContext>;
export type CloudWatchOperation<Name extends keyof CloudWatch.Operations> = Handler<
  CloudWatch.Operations,
  Name,
  AppContext
>;
export type ScalingOperation<Name extends keyof AutoScaling.Operations> = Handler<
  AutoScaling.Operations,
  Name,
  AppContext
>;
export type Ec2Operation<Name extends keyof Ec2.Operations> = Handler<Ec2.Operations, Name, AppContext>;
export type EventsOperation<Name extends keyof Events.Operations> = Handler<Events.Operations, Name, AppContext>;
export type IamOperation<Name extends keyof Iam.Operations> = Handler<Iam.Operations, Name, AppContext>;
export type SecretsOperation<Name extends keyof SecretsManager.Operations> = Handler<
  SecretsManager.Operations,
  Name,
  AppContext
>;
export type SsmOperation<Name extends keyof Ssm.Operations> = Handler<Ssm.Operations, Name, AppContext>;
export type StsOperation<Name extends keyof Sts.Operations> = Handler<Sts.Operations, Name, AppContext>;
