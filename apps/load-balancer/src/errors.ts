import { refusal } from "@slipway/aws-protocol";

export const invalid = refusal("ValidationError");
export const invalidConfiguration = refusal("InvalidConfigurationRequest");
export const invalidAction = refusal("InvalidLoadBalancerAction");
export const notPermitted = refusal("OperationNotPermitted");

/** What AWS would accept. */
export const unsupported = (feature: string) => invalidConfiguration(`Slipway does not support ${feature}.`);
