// What `slipway check` says of a template. It plans as a request does, with all that a server would look up unknown.

import { dirname, resolve } from "node:path";
import { AwsError, DEFAULT_SCOPE, formatArn } from "@slipway/aws-protocol";
import { own, PENDING } from "@slipway/resource-types";
import type { ServiceModule } from "@slipway/service";
import { Plan } from "./engine/plan.ts";
import { invalid } from "./errors.ts";
import type { Deployment } from "./state/stack.ts";
import { readDocument } from "./template/document.ts";
import { readTemplateFile } from "./template/file.ts";
import { withIncludes } from "./template/includes.ts";
import { checkParameter, isFromSsm, parameterValues, readDeclarations } from "./template/parameters.ts";
import { loadResourceTypes, NESTED_STACK } from "./types/known-types.ts";

export interface ResourceCheck {
  logicalId: string;
  type: string;
  /** `unsupported` can be skipped, and `invalid` cannot. `excluded` is one whose condition is false. */
  result: "runs" | "stored-only" | "unsupported" | "invalid" | "excluded";
  reason?: string;
}

export interface TemplateCheck {
  template: string;
  result: "deploys" | "deploys-with-skip" | "fails";
  /** What is wrong with the template as a whole. */
  error?: string;
  resources: ResourceCheck[];
}

export interface CheckOptions {
  modules: ServiceModule[];
  region: string;
  /** A template takes those that it declares. */
  parameters: Record<string, string>;
}

export async function checkTemplate(path: string, options: CheckOptions): Promise<TemplateCheck> {
  await loadResourceTypes(options.modules);
  try {
    const plan = await planOf(path, options);
    const resources = Object.entries(plan.template.Resources).map(
      ([logicalId, { Type: type }]): ResourceCheck => ({ logicalId, type, ...verdict(plan, logicalId, type) }),
    );
    const has = (wanted: ResourceCheck["result"]) => resources.some(({ result }) => result === wanted);
    const result = has("invalid") ? "fails" : has("unsupported") ? "deploys-with-skip" : "deploys";
    return { template: path, result, resources };
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    return { template: path, result: "fails", error: error.message, resources: [] };
  }
}

function verdict(plan: Plan, logicalId: string, type: string): Pick<ResourceCheck, "result" | "reason"> {
  if (!plan.needs.has(logicalId)) return { result: "excluded" };
  const fault = plan.faults.find((each) => each.logicalId === logicalId);
  if (fault) return fault.isUnsupported ? { result: "unsupported" } : { result: "invalid", reason: fault.reason };
  if (plan.standInFor(logicalId)) return { result: "stored-only" };
  return { result: "runs", reason: type === NESTED_STACK ? "Its own template is not checked." : undefined };
}

async function planOf(path: string, { region, parameters: given }: CheckOptions): Promise<Plan> {
  const document = readDocument(await readTemplateFile(path));
  const declarations = readDeclarations(document);
  const parameters = Object.entries(declarations).map(([key, declaration]) => {
    const value = own(given, key) ?? declaration.Default;
    if (value !== undefined) checkParameter(key, declaration, value);
    return { key, value: value ?? PENDING, fromSsm: isFromSsm(declaration) ? PENDING : undefined, isHidden: false };
  });
  const stack = { id: formatArn("cloudformation", { ...DEFAULT_SCOPE, region }, "stack/check/0"), name: "check" };
  const deployment: Deployment = {
    id: "",
    templateId: "",
    parameters,
    imports: [],
    missingImports: [],
    references: [],
    skipsUnsupported: false,
    tags: [],
    capabilities: [],
    notificationArns: [],
  };
  const values = parameterValues(declarations, stack, deployment);
  const plan = new Plan(await withIncludes(document, values, (at) => readIncluded(path, at)), stack, deployment);
  plan.checkRules();
  return plan;
}

/** As a template names a file before `aws cloudformation package` has uploaded it. */
function readIncluded(template: string, location: string): Promise<string> {
  if (URL.canParse(location)) return Promise.reject(invalid("Without a server, only a local file can be read."));
  return readTemplateFile(resolve(dirname(template), location));
}
