import type { ServiceCoverage } from "@slipway/aws-protocol";
import * as handlers from "./operations/index.ts";

export const coverage: ServiceCoverage = {
  title: "Elastic Load Balancing",
  handlers,
  notes: [
    {
      paragraphs: ["[Load balancers](load-balancers.md) describes addresses, routing and health checks."],
      storedOnly: {
        "Subnets, security groups and their use on PrivateLink, `Scheme`, `IpAddressType`":
          "They keep nobody out. Made-up ids work.",
        "Certificates, `SslPolicy`, `AlpnPolicy`": "Every TLS listener shows the same local certificate.",
        "Attributes for logs, zones, WAF, HTTP/2, desync mitigation, invalid and TLS headers, `preserve_host_header` and `client_keep_alive`":
          "",
        "Target group attributes for slow start, anomaly mitigation, `target_group_health`, connection termination and `preserve_client_ip`":
          "",
      },
      refused: {
        "`authenticate-oidc`, `authenticate-cognito`, `jwt-validation`, mutual TLS":
          "A request would pass that AWS would stop.",
        "Gateway and Classic Load Balancers; UDP, QUIC and GENEVE": "",
        "Target groups of type `lambda` or `alb`, for IPv6, or with `HTTP2`, `GRPC` or a `TargetControlPort`": "",
        "A rule's `Transforms`; the attribute `proxy_protocol_v2.enabled`": "",
      },
      differences: [
        "`DNSName` ends in a port. A balancer is `active` at once.",
        "Clients speak HTTP/1.1, and a target gets the `Host` header as it was sent.",
        "A new target gets extra checks, whose failures do not count, so that it is healthy soon after it answers.",
        "Draining ends as soon as nothing is in flight.",
        "A target that you register gets traffic only while a task has its address.",
      ],
    },
  ],
};
