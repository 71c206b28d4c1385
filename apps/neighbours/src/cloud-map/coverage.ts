import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "Cloud Map",
  handlers,
  notes: [
    {
      paragraphs: ["[Service discovery](service-discovery.md) says which names resolve, and where."],
      storedOnly: {
        "Public DNS, records other than `A`, and the DNS of instances that are no tasks":
          "`DiscoverInstances` finds them.",
        "`Vpc`, `TTL`, `RoutingPolicy`": "",
      },
      refused: { "`HealthCheckConfig`": "Slipway has no Route 53 health checks." },
      differences: [
        "An operation has succeeded by the time that its id is given.",
        "A namespace's name is unique in its account and region, whatever its type or VPC.",
        "Service Connect makes no services in its namespace.",
      ],
    },
  ],
};
