import { createApi } from "@slipway/aws-protocol";
import { stsService } from "@slipway/aws-protocol/sts";
import type { AppContext } from "@slipway/service";
import * as handlers from "./sessions.ts";

export { handlers };
export const createEndpoint = (context: AppContext) => createApi(stsService, handlers, context);
