const SIGNING_NAMES = new Map([
  ["applicationautoscaling", "application-autoscaling"],
  ["cloudwatch", "monitoring"],
  ["cloudwatchlogs", "logs"],
  ["elasticloadbalancingv2", "elasticloadbalancing"],
  ["eventbridge", "events"],
  ["sfn", "states"],
]);

/** For a service's name after `aws-sdk:`. */
export const signingNameFor = (sdkName: string) => SIGNING_NAMES.get(sdkName) ?? sdkName;
