import { type Batch, batchErrors, enforce } from "@slipway/aws-protocol";
import type { JobDefinition } from "@slipway/batch-state";
import { checkCount, checkName, checkNotSet, checkPriority, demand } from "./input-checks.ts";
import { JOB_DEFINITION_RULES } from "./job-definition-rules.ts";
import { acceptNodeProperties } from "./node-properties.ts";
import { platformOf } from "./platform.ts";
import { checkRetryStrategy, checkTimeout, normalizeRetryStrategy } from "./retry-strategy.ts";
import { checkTags } from "./tags.ts";
import { acceptWorkload } from "./workload.ts";

type Request = Batch.RegisterJobDefinitionRequest;

const MOST_BYTES = 24 * 1024;

/** Checks a request, and gives the definition that it asks for, short of a revision. */
export function acceptJobDefinition(input: Request): Omit<JobDefinition, "jobDefinitionArn" | "revision"> {
  const bytes = Buffer.byteLength(JSON.stringify(input));
  demand(bytes <= MOST_BYTES, `The job definition is ${bytes} bytes; the limit is ${MOST_BYTES}.`);
  checkName("Job definition name", input.jobDefinitionName);
  checkTags(input.tags);
  checkRetryStrategy(input.retryStrategy);
  checkTimeout(input.timeout);
  checkPriority("schedulingPriority", input.schedulingPriority);
  const { platformCapabilities = [], propagateTags } = input;
  checkCount("platformCapabilities", platformCapabilities, 1);
  demand(
    platformOf(input) !== "MANAGED_INSTANCES" || input.ecsProperties,
    "A job on ECS Managed Instances needs ecsProperties, and cannot be multinode.",
  );

  const onEks = [input, ...(input.nodeProperties?.nodeRangeProperties ?? [])].some((part) => part.eksProperties);
  if (onEks) checkNotSet({ propagateTags, FARGATE: platformOf(input) === "FARGATE" }, "EKS");
  const workloads = input.type === "multinode" ? acceptMultiNode(input) : acceptSingleNode(input);
  enforce(JOB_DEFINITION_RULES, input, batchErrors.invalidInput);
  return {
    ...input,
    ...workloads,
    status: "ACTIVE",
    containerOrchestrationType: onEks ? "EKS" : "ECS",
    retryStrategy: normalizeRetryStrategy(input.retryStrategy),
    parameters: input.parameters ?? {},
    tags: input.tags ?? {},
  };
}

function acceptSingleNode(input: Request): Partial<Request> {
  const { nodeProperties, containerProperties } = input;
  const { container, ...others } = acceptWorkload(
    { ...input, container: containerProperties },
    platformOf(input),
    "ECS ContainerProperties, ecsProperties, or eksProperties is required when using type container.",
  );
  checkNotSet({ nodeProperties, instanceType: container?.instanceType }, "type container");
  return { ...others, containerProperties: container };
}

function acceptMultiNode(input: Request): Partial<Request> {
  const { nodeProperties, containerProperties, ecsProperties, eksProperties } = input;
  demand(nodeProperties, "nodeProperties is required when using type multinode.");
  checkNotSet({ containerProperties, ecsProperties, eksProperties }, "type multinode");
  demand(platformOf(input) === "EC2", "Fargate does not support multinode jobs.");
  return { nodeProperties: acceptNodeProperties(nodeProperties) };
}
