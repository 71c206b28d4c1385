import { signingNameOf } from "./scope.ts";
import type { WireRequest } from "./wire.ts";

/** Written out, so that routing loads no model. */
const BY_TARGET_PREFIX = new Map([
  ["AmazonEC2ContainerServiceV20141113", "ecs"],
  ["AmazonSSM", "ssm"],
  ["AWSEvents", "events"],
  ["Logs_20140328", "logs"],
  ["secretsmanager", "secretsmanager"],
]);

/** The signing name of the service that a request is for: by its signature, or failing that its target or path. */
export function awsServiceOf(request: Pick<WireRequest, "headers" | "url">): string | undefined {
  const signingName = signingNameOf(request);
  if (signingName) return signingName;
  const targetPrefix = request.headers["x-amz-target"]?.split(".")[0];
  if (targetPrefix) return BY_TARGET_PREFIX.get(targetPrefix);
  return request.url.startsWith("/v1/") ? "batch" : undefined;
}
