import { type CoverageNotes, ecsService, type ServiceCoverage } from "@slipway/aws-protocol";
import * as handlers from "./operations/index.ts";
import { taskNotes } from "./task-coverage.ts";

const clusterNotes: CoverageNotes = {
  title: "Clusters",
  refusedOperations: [
    {
      operations:
        /^(Submit\w+StateChanges?|DiscoverPollEndpoint|(Register|Deregister)ContainerInstance|UpdateContainerAgent)$/,
      reason: "Tasks run on one implicit container instance, which has no ECS agent.",
    },
    { operations: /Daemon/, reason: "Daemons run on ECS Managed Instances, of which there are none." },
    { operations: /ExpressGateway/, reason: "Express services need a load balancer that AWS manages." },
  ],
  storedOnly: { "A cluster's `settings` and `configuration`": "" },
  differences: [
    "Every cluster has one implicit container instance, which takes any task and never blocks `DeleteCluster`.",
    "The `default` cluster is made on first use.",
  ],
};

export const coverage: ServiceCoverage[] = [
  { title: "ECS", model: ecsService.model, handlers, notes: [clusterNotes, taskNotes] },
];
