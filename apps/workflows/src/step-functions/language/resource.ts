import { parseArn } from "@slipway/aws-protocol";

export type Pattern = "" | ".sync" | ".sync:2" | ".waitForTaskToken";

export interface Integration {
  kind: "integration";
  /** Such as `batch`, or `sfn` in `aws-sdk:sfn:startExecution`. */
  service: string;
  action: string;
  pattern: Pattern;
  isSdk: boolean;
}

/** What a Task's `Resource` names. */
export type Resource = Integration | { kind: "activity" } | { kind: "function" };

const INTEGRATION = /^(aws-sdk:)?([a-z0-9-]+):([a-z][A-Za-z0-9]*)(\.sync|\.sync:2|\.waitForTaskToken)?$/;
const TOKEN = ".waitForTaskToken";

/** The optimised integrations that Slipway can carry out, each with its patterns. Any other service's is taken on trust. */
const PATTERNS: Record<string, Record<string, Pattern[]>> = {
  batch: { submitJob: [".sync"] },
  ecs: { runTask: [".sync", TOKEN] },
  states: { startExecution: [".sync", ".sync:2", TOKEN] },
  sqs: { sendMessage: [TOKEN] },
  sns: { publish: [TOKEN] },
  events: { putEvents: [TOKEN] },
  lambda: { invoke: [TOKEN] },
  dynamodb: { getItem: [], putItem: [], updateItem: [], deleteItem: [] },
};

/** Nothing for a resource that AWS does not have. */
export function parseResource(text: string): Resource | undefined {
  const arn = parseArn(text);
  if (arn?.service === "lambda" && arn.resource.startsWith("function:")) return { kind: "function" };
  if (arn?.service !== "states") return undefined;
  if (arn.resource.startsWith("activity:")) return { kind: "activity" };
  const [, sdk, service, action, suffix = ""] = INTEGRATION.exec(arn.resource) ?? [];
  if (!service || !action) return undefined;
  const pattern = suffix as Pattern;
  const known = !sdk && Object.hasOwn(PATTERNS, service) ? PATTERNS[service] : undefined;
  if (sdk && pattern.startsWith(".sync")) return undefined;
  if (known && !(Object.hasOwn(known, action) && ["", ...(known[action] ?? [])].includes(pattern))) return undefined;
  return { kind: "integration", service, action, pattern, isSdk: Boolean(sdk) };
}

export const patternOf = (resource: Resource | undefined) => (resource?.kind === "integration" ? resource.pattern : "");
