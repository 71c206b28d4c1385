import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "SSM",
  handlers,
  notes: [
    {
      storedOnly: { "`KeyId`, `DataType`": "A `SecureString` is not encrypted in the data folder." },
      refused: { "Parameter `Policies`": "" },
      differences: [
        "Of AWS's parameters under `/aws/service/`, those of Fluent Bit and of common machine images can be read by name, and none can be listed. The image ids are made up.",
      ],
    },
  ],
};
