import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "STS",
  handlers,
  notes: [
    {
      differences: [
        "From the host any role can be assumed, even one that does not exist. Session policies and tags are ignored, and credentials outlast their `Expiration`.",
      ],
    },
  ],
};
