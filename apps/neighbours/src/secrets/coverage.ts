import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "Secrets Manager",
  handlers,
  notes: [
    {
      storedOnly: { "`KmsKeyId`": "A value is not encrypted in the data folder." },
      refused: { "Rotation, replicas, managed external secrets and sorting by last access": "" },
      differences: [
        "A secret past its recovery window cannot be read, but stays in the data folder until its name is used again.",
      ],
    },
  ],
};
