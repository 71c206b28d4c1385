import { createApi } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import type { AppContext } from "@slipway/service";
import * as buses from "./operations/buses.ts";
import * as events from "./operations/events.ts";
import * as rules from "./operations/rules.ts";
import * as tags from "./operations/tags.ts";
import * as targets from "./operations/targets.ts";

export { createWorkers } from "./workers.ts";
export const handlers = { ...buses, ...events, ...rules, ...tags, ...targets };
export const createEndpoint = (context: AppContext) => createApi(eventsService, handlers, context);
