import { bindHandlers } from "@slipway/aws-protocol";
import { ssmService } from "@slipway/aws-protocol/ssm";
import type { AppContext, Service } from "@slipway/service";
import * as annotate from "./labels-and-tags.ts";
import * as list from "./list-parameters.ts";
import * as read from "./read-parameters.ts";
import * as write from "./write-parameters.ts";

export const handlers = { ...annotate, ...list, ...read, ...write };
export const createService = (context: AppContext): Service => ({
  handlers: bindHandlers(ssmService, handlers, context),
});
