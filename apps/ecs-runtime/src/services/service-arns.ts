import { parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import { DEPLOYMENT_ID_PREFIX } from "@slipway/ecs-state";

/**
 * All three end in the digits of the deployment's id, behind these prefixes. Terraform needs the digits in a
 * revision's ARN, and the other two have the form and length of AWS's.
 */
const PREFIXES = { "service-revision": "", "service-deployment": "sd", "task-set": DEPLOYMENT_ID_PREFIX };

export type KindUnderService = keyof typeof PREFIXES;

export function arnUnderService(serviceArn: string, kind: KindUnderService, deploymentId: string): string {
  const digits = deploymentId.slice(DEPLOYMENT_ID_PREFIX.length);
  return `${serviceArn.replace(":service/", `:${kind}/`)}/${PREFIXES[kind]}${digits}`;
}

/** Another account's, region's or kind's ARN names nothing. */
export function parseArnUnderService(scope: Scope, kind: KindUnderService, arn: string) {
  const parsed = parseArn(arn);
  const [, start, names, digits] =
    new RegExp(`^(.+):${kind}/([\\w-]+/[\\w-]+)/${PREFIXES[kind]}(\\d{19})$`).exec(arn) ?? [];
  if (!digits || !parsed || !sameScope(parsed, scope)) return undefined;
  return { serviceArn: `${start}:service/${names}`, deploymentId: DEPLOYMENT_ID_PREFIX + digits };
}
