import { awsServiceOf, type Endpoint, type WireRequest } from "@slipway/aws-protocol";

/** Which app answers which AWS services, by signing name. Tasks come before jobs, the order to reconcile them in. */
const ROUTES = [
  { app: "ecs-runtime", serves: ["ecs"] },
  { app: "batch", serves: ["batch"] },
  { app: "logs", serves: ["logs"] },
  { app: "neighbours", serves: ["ec2", "events", "iam", "secretsmanager", "ssm", "sts"] },
  { app: "cloudformation", serves: ["cloudformation"] },
] as const;

export const SERVICE_NAMES = ROUTES.map(({ app }) => app);
export type Services = Record<(typeof SERVICE_NAMES)[number], Endpoint>;

export function serviceFor(request: Pick<WireRequest, "headers" | "url">): keyof Services | undefined {
  const wanted = awsServiceOf(request);
  return ROUTES.find(({ serves }) => serves.some((name) => name === wanted))?.app;
}
