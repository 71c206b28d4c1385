import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "IAM",
  handlers,
  notes: [
    {
      storedOnlyOperations: [{ operations: /./, reason: "No policy is enforced." }],
      differences: [
        "Any ARN of an AWS managed policy can be attached, but none can be read or listed.",
        "A service-linked role exists only once you create it, and has no policy attached.",
      ],
    },
  ],
};
