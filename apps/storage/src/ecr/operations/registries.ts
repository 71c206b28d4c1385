import { publicHostOf, toSeconds } from "@slipway/aws-protocol";
import { tokenFor } from "../login.ts";
import type { Operation } from "../operation.ts";
import { registryOf } from "../repository.ts";

const TOKEN_LIFE_MS = 12 * 60 * 60_000;

export const getAuthorizationToken: Operation<"GetAuthorizationToken"> = async ({ registryIds }, context) => ({
  authorizationData: (registryIds ?? [context.scope.account]).map((registryId) => ({
    authorizationToken: tokenFor(registryOf({ registryId }, context.scope)),
    expiresAt: toSeconds(context.store.nowMs() + TOKEN_LIFE_MS),
    proxyEndpoint: `http://${publicHostOf(context)}`,
  })),
});

export const describeRegistry: Operation<"DescribeRegistry"> = async (_input, { scope }) => ({
  registryId: scope.account,
  replicationConfiguration: { rules: [] },
});
