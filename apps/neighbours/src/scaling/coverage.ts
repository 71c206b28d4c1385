import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "Application Auto Scaling",
  handlers,
  notes: [
    {
      paragraphs: ["[Scaling](scaling.md) says how a policy changes a service's count."],
      refused: { "A target that is no ECS service": "", "Predictive scaling, and metrics of high resolution": "" },
      differences: [
        "An activity succeeds once the desired count is set, and only changes of that count are activities.",
        "A target stays registered after its service is deleted.",
      ],
    },
  ],
};
