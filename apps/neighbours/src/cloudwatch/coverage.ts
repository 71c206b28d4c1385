import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "CloudWatch",
  handlers,
  notes: [
    {
      paragraphs: ["[Scaling](scaling.md#metrics) lists the metrics that Slipway measures."],
      storedOnly: {
        "An alarm action that is no scaling policy": "The alarm's history says that it was not carried out.",
        "`EvaluateLowSampleCountPercentile`, `StorageResolution`, an entity's attributes": "",
      },
      refused: {
        "Anomaly detection, PromQL, warm-up and wall-clock windows": "",
        "Statistics other than the five basic ones and percentiles": "",
        "Metrics Insights, `SEARCH`, and functions that [Scaling](scaling.md#metrics) does not list": "",
      },
      differences: [
        "Data points are kept for 15 days, and the newest 100,000 at most.",
        "`GetMetricData` answers in one page, and `MaxDatapoints` is not applied.",
      ],
    },
  ],
};
