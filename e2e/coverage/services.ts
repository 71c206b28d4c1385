import { existsSync, readdirSync } from "node:fs";
import { handlerName, reasonFor, type ServiceCoverage } from "@slipway/aws-protocol";

const APPS = new URL("../../apps/", import.meta.url);
/** The services that Slipway is for come first. */
const LEADING_APPS = ["batch", "ecs-runtime", "logs"];

/** From every app that has a `src/coverage.ts`. */
export async function loadServices(): Promise<ServiceCoverage[]> {
  const apps = new Set([...LEADING_APPS, ...readdirSync(APPS).sort()]);
  const files = [...apps].map((app) => new URL(`${app}/src/coverage.ts`, APPS)).filter((file) => existsSync(file));
  const modules: { coverage: ServiceCoverage[] }[] = await Promise.all(files.map((file) => import(file.href)));
  return modules.flatMap(({ coverage }) => coverage);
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
