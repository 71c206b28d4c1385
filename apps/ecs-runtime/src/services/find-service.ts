import { ecsErrors, parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import { type Service, services } from "@slipway/ecs-state";
import type { Reader, Transaction } from "@slipway/store";
import { requireCluster } from "../clusters/find-cluster.ts";
import { arnInCluster } from "../references.ts";

/** `reference` is a name or an ARN. A deleted service counts. */
export async function findService(tx: Transaction, clusterArn: string, reference: string) {
  const [, service] = await Promise.all([
    requireCluster(tx, clusterArn),
    tx.get(services, arnInCluster(clusterArn, "service", reference)),
  ]);
  return service?.clusterArn === clusterArn ? service : undefined;
}

export async function requireService(tx: Transaction, clusterArn: string, reference: string): Promise<Service> {
  const service = await findService(tx, clusterArn, reference);
  if (!service) throw ecsErrors.serviceNotFound();
  return service;
}

export async function requireActiveService(tx: Transaction, clusterArn: string, reference: string): Promise<Service> {
  const service = await requireService(tx, clusterArn, reference);
  if (service.status !== "ACTIVE") throw ecsErrors.serviceNotActive();
  return service;
}

/** For calls that name no cluster. Another account's or region's ARN names nothing. */
export async function findServiceByArn(reader: Reader, scope: Scope, arn: string): Promise<Service | undefined> {
  const parsed = parseArn(arn);
  return parsed && sameScope(parsed, scope) ? reader.get(services, arn) : undefined;
}
