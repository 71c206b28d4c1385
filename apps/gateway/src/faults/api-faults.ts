import {
  AwsError,
  awsServiceOf,
  batchService,
  errorResponse,
  jsonResponse,
  lastArnSegment,
  pathOf,
  scopeOf,
  type WireRequest,
  type WireResponse,
} from "@slipway/aws-protocol";
import { clusterArnOf, containerInstanceArnOf } from "@slipway/ecs-state";
import type { Fault, FaultList } from "@slipway/faults";
import { z } from "zod";

type Wording = [code: string, status: number, message: string];

const UNKNOWN_FAILURE = "The request processing has failed because of an unknown error, exception or failure.";
const QUERY_THROTTLE: Wording = ["Throttling", 400, "Rate exceeded"];
const THROTTLES = new Map<string, Wording>([
  ["batch", ["TooManyRequestsException", 429, "Too Many Requests"]],
  ["ec2", ["RequestLimitExceeded", 503, "Request limit exceeded."]],
  ["cloudformation", QUERY_THROTTLE],
  ["iam", QUERY_THROTTLE],
  ["sts", QUERY_THROTTLE],
]);
const FAILURES = new Map<string, Wording>([
  ["batch", ["ServerException", 500, UNKNOWN_FAILURE]],
  ["ecs", ["ServerException", 500, UNKNOWN_FAILURE]],
  ["ec2", ["InternalError", 500, "An internal error has occurred"]],
]);
const NO_FARGATE_CAPACITY =
  "Capacity is unavailable at this time. Please try again later or in a different availability zone";

const runTaskSchema = z.object({
  cluster: z.string().default("default"),
  taskDefinition: z.string(),
  launchType: z.string().optional(),
  capacityProviderStrategy: z.array(z.object({ capacityProvider: z.string() })).default([]),
  count: z.int().min(1).max(10).default(1),
});

/** The answer that a user's call gets in place of being carried out, if a fault strikes it. */
export function answerWithFault(faults: FaultList, request: WireRequest): WireResponse | undefined {
  if (!faults.isArmed(...faults.kinds) || isOwnCall(request)) return undefined;
  const service = awsServiceOf(request);
  // A browser that opens the console, or asks for an icon, must not spend a fault.
  if (!service) return undefined;
  const operation = operationOf(request, service);
  const fault = faults.strike(["throttle", "error"], [operation, `${service}:${operation}`]);
  if (fault) return errorResponse(request, errorOf(fault, service));
  return service === "ecs" && operation === "RunTask" ? failPlacement(faults, request) : undefined;
}

/** The services, the command and the console name their account and region, but sign nothing. Every SDK signs. */
function isOwnCall({ headers: { authorization } }: WireRequest): boolean {
  return authorization !== undefined && !authorization.includes("Signature=");
}

function operationOf(request: WireRequest, service: string): string {
  const target = request.headers["x-amz-target"];
  if (target) return target.slice(target.lastIndexOf(".") + 1);
  const path = pathOf(request);
  if (service !== "batch") {
    return new URLSearchParams(`${request.url.slice(path.length)}&${request.body}`).get("Action") ?? "";
  }
  const route = `${request.method} ${path.replace(/^(\/v1\/tags\/).+/, "$1{resourceArn}")}`;
  return (
    Object.entries(batchService.model.operations).find(([, each]) => `${each.method} ${each.path}` === route)?.[0] ?? ""
  );
}

function errorOf(fault: Fault, service: string): AwsError {
  const [code, status, message] =
    fault.kind === "throttle"
      ? (THROTTLES.get(service) ?? ["ThrottlingException", 400, "Rate exceeded"])
      : (FAILURES.get(service) ?? ["InternalFailure", 500, UNKNOWN_FAILURE]);
  return new AwsError(fault.code ?? code, fault.message ?? message, { status: fault.status ?? status });
}

/** RunTask reports a lack of capacity with status 200, no task and a list of failures. */
function failPlacement(faults: FaultList, request: WireRequest): WireResponse | undefined {
  const call = readRunTask(request);
  if (!call) return undefined;
  const cluster = lastArnSegment(call.cluster);
  const definition = lastArnSegment(call.taskDefinition);
  if (!faults.strike(["placement"], [cluster, definition, definition.replace(/:\d+$/, "")])) return undefined;
  const providers = [call.launchType, ...call.capacityProviderStrategy.map(({ capacityProvider }) => capacityProvider)];
  const arn = containerInstanceArnOf(clusterArnOf(call.scope, cluster));
  const failure = providers.some((name) => name?.startsWith("FARGATE"))
    ? { reason: NO_FARGATE_CAPACITY }
    : { arn, reason: "RESOURCE:MEMORY" };
  return jsonResponse(request, 200, { tasks: [], failures: Array.from({ length: call.count }, () => failure) });
}

/** Nothing for a malformed call, which is ECS's to refuse. */
function readRunTask(request: WireRequest) {
  try {
    return { ...runTaskSchema.parse(JSON.parse(request.body.toString())), scope: scopeOf(request) };
  } catch {
    return undefined;
  }
}
