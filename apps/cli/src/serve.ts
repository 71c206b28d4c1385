import { createGateway } from "@slipway/gateway";
import { type Program, runInForeground } from "@slipway/service";
import { allInOne } from "./all-in-one.ts";
import { APPS } from "./apps.ts";

/** Runs the gateway or one app alone, or else all of them. */
export function serve(flags: Record<string, unknown>, name?: string): Promise<never> {
  return runInForeground(name ? alone(name) : allInOne, flags);
}

function alone(name: string): Program {
  return {
    apps: APPS,
    runs: APPS.filter((app) => app.name === name),
    createGateway: name === "gateway" ? createGateway : undefined,
    greeting: (url) => `Slipway's ${name} service is ready at ${url}`,
  };
}
