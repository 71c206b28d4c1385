import { ecsService } from "@slipway/aws-protocol";
import { defineCollection } from "@slipway/store";
import { z } from "zod";

/** One record for each account and region. The root user's settings are the account's defaults. */
export const accountSettings = defineCollection({
  name: "account-settings",
  schema: z.object({
    scopeKey: z.string(),
    settings: z.array(z.object({ principalArn: z.string(), name: ecsService.shape("SettingName"), value: z.string() })),
  }),
  idOf: ({ scopeKey }) => scopeKey,
});
