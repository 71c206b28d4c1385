import { batchAlone } from "@slipway/batch";
import { cloudFormationAlone } from "@slipway/cloudformation";
import type { ServiceName } from "@slipway/config";
import { ecsRuntimeAlone } from "@slipway/ecs-runtime";
import { gatewayAlone } from "@slipway/gateway";
import { logsAlone } from "@slipway/logs";
import { neighboursAlone } from "@slipway/neighbours";
import { type Program, runInForeground } from "@slipway/service";
import { allInOne } from "./all-in-one.ts";

const SERVICES: Record<ServiceName, Program> = {
  gateway: gatewayAlone,
  batch: batchAlone,
  "ecs-runtime": ecsRuntimeAlone,
  logs: logsAlone,
  neighbours: neighboursAlone,
  cloudformation: cloudFormationAlone,
};

/** Runs one service, or else all of them. */
export function serve(flags: Record<string, unknown>, service?: ServiceName): Promise<never> {
  return runInForeground(service ? SERVICES[service] : allInOne, flags);
}
