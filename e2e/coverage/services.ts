import { handlerName, reasonFor, type ServiceCoverage } from "@slipway/aws-protocol";
import { APPS } from "../../apps/cli/src/apps.ts";

export interface CoveredService extends ServiceCoverage {
  resourceTypes?: string[];
}

export function loadServices(): Promise<CoveredService[]> {
  const covered = APPS.flatMap(({ services }) => services).map(async (module) => ({
    ...(await module.coverage()).coverage,
    resourceTypes: Object.keys((await module.resourceTypes?.())?.resourceTypes ?? {}),
  }));
  return Promise.all(covered);
}

export interface OperationCoverage {
  name: string;
  status: "Works" | "Stored only" | "Refused";
  reason?: string;
}

/** By name. */
export function operationsOf({ handlers, model, notes }: ServiceCoverage): OperationCoverage[] {
  const names = model
    ? Object.keys(model.operations)
    : Object.keys(handlers).map((handler) => handler.charAt(0).toUpperCase() + handler.slice(1));
  return names.sort().map((name) => {
    if (!(handlerName(name) in handlers || name in handlers))
      return { name, status: "Refused", reason: reasonFor(name, "refusedOperations", notes) };
    const reason = reasonFor(name, "storedOnlyOperations", notes);
    return { name, status: reason ? "Stored only" : "Works", reason };
  });
}
