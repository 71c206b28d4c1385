import { bindHandlers } from "@slipway/aws-protocol";
import { stsService } from "@slipway/aws-protocol/sts";
import type { AppContext, Service } from "@slipway/service";
import * as handlers from "./sessions.ts";

export { handlers };
export const createService = (context: AppContext): Service => ({
  handlers: bindHandlers(stsService, handlers, context),
});
