import { bindHandlers } from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import type { AppContext, Service } from "@slipway/service";
import * as lifecycle from "./lifecycle.ts";
import * as list from "./list-secrets.ts";
import * as annotate from "./policies-and-tags.ts";
import { getRandomPassword } from "./random-password.ts";
import * as values from "./values.ts";

export const handlers = { ...lifecycle, ...list, ...annotate, ...values, getRandomPassword };
export const createService = (context: AppContext): Service => ({
  handlers: bindHandlers(secretsManagerService, handlers, context),
});
