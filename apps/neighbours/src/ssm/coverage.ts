import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "SSM",
  handlers,
  notes: [
    {
      storedOnly: { "`KeyId`, `DataType`": "A `SecureString` is not encrypted in the data folder." },
      refused: { "Parameter `Policies`": "" },
      differences: ["AWS's own parameters under `/aws/` do not exist."],
    },
  ],
};
