import { formatArn, nameFromReference, type Scope } from "@slipway/aws-protocol";

export type ResourceKind =
  | "compute-environment"
  | "job-queue"
  | "job-definition"
  | "scheduling-policy"
  | "consumable-resource"
  | "service-environment";

export function resourceArn(kind: ResourceKind, scope: Scope, name: string): string {
  return formatArn("batch", scope, `${kind}/${name}`);
}

/** The ARN that a name or an ARN stands for. One of another kind, account or region stands for nothing. */
export function resolveArn(kind: ResourceKind, scope: Scope, reference: string): string | undefined {
  const name = nameFromReference(reference, "batch", scope, `${kind}/`);
  return name === undefined ? undefined : resourceArn(kind, scope, name);
}
