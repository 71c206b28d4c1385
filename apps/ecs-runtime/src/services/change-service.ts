import { isDeepStrictEqual } from "node:util";
import { type Ecs, ecsErrors, ecsService } from "@slipway/aws-protocol";
import { beginDeployment, type Cluster, type Service } from "@slipway/ecs-state";
import type { Transaction } from "@slipway/store";
import { configureService } from "./configure-service.ts";
import { nextDeployment, type RequestMoment } from "./next-deployment.ts";
import { mergeSpec, resolveSpec } from "./resolve-spec.ts";
import { checkServiceChange } from "./service-rules.ts";

/** Leaves out what is undefined, as the store does, and Service Connect settings that are switched off. */
function comparable(spec: Service["spec"]): unknown {
  const { serviceConnectConfiguration: connect } = spec;
  return JSON.parse(JSON.stringify({ ...spec, serviceConnectConfiguration: connect?.enabled ? connect : undefined }));
}

/** Checks an UpdateService request, and gives the service to store, with a new deployment if it calls for one. */
export async function changeService(
  tx: Transaction,
  cluster: Cluster,
  current: Service,
  request: Ecs.UpdateServiceRequest,
  moment: RequestMoment,
): Promise<Service> {
  if ((request.deploymentController?.type ?? current.controller) !== current.controller) {
    throw ecsService.notBuilt("Slipway cannot change a service's deployment controller. Create a new service.");
  }
  const merged = mergeSpec(current.spec, request, cluster);
  const configured = configureService({ ...current, spec: merged }, request);
  const service = { ...configured, spec: current.spec };
  const mustResolve = current.controller === "ECS" || request.taskDefinition !== undefined;
  const resolved = mustResolve ? await resolveSpec(tx, cluster, merged, service) : undefined;
  checkServiceChange({ request, service, definition: resolved?.definition });
  const isSameSpec = isDeepStrictEqual(comparable(resolved?.spec ?? merged), comparable(current.spec));
  if (isSameSpec && !request.forceNewDeployment) return service;
  if (current.controller !== "ECS" || !resolved) {
    throw ecsErrors.invalidParameter(
      `Unable to start a deployment on a service with the ${current.controller} deployment controller. Use task sets.`,
    );
  }
  return beginDeployment(service, await nextDeployment(tx, service, resolved, moment));
}
