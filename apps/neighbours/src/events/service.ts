import { bindHandlers } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import type { AppContext, Service } from "@slipway/service";
import * as buses from "./operations/buses.ts";
import * as events from "./operations/events.ts";
import * as rules from "./operations/rules.ts";
import * as tags from "./operations/tags.ts";
import * as targets from "./operations/targets.ts";
import { createWorkers } from "./workers.ts";

export const handlers = { ...buses, ...events, ...rules, ...tags, ...targets };
export const createService = (context: AppContext): Service => ({
  handlers: bindHandlers(eventsService, handlers, context),
  workers: createWorkers(context),
});
