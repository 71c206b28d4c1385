import { createApi } from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import type { AppContext } from "@slipway/service";
import * as lifecycle from "./lifecycle.ts";
import * as list from "./list-secrets.ts";
import * as annotate from "./policies-and-tags.ts";
import { getRandomPassword } from "./random-password.ts";
import * as values from "./values.ts";

export const handlers = { ...lifecycle, ...list, ...annotate, ...values, getRandomPassword };
export const createEndpoint = (context: AppContext) => createApi(secretsManagerService, handlers, context);
