import { type Iam, lastArnSegment } from "@slipway/aws-protocol";
import { evaluate, type Policies, policiesOf, readPolicy } from "@slipway/iam";
import type { IamOperation } from "../operation.ts";
import { invalidInput, requireRole } from "./entities.ts";
import { listParts } from "./wire.ts";

const MOST_EVALUATIONS = 10_000;

type Simulation = Omit<Iam.SimulateCustomPolicyRequest, "PolicyInputList">;

function readEach(texts: string[] = []): Policies["identity"] {
  return texts.map((text) => {
    const policy = readPolicy(text);
    if (!policy) throw invalidInput("A policy in the request is not valid.");
    return policy;
  });
}

export const simulateCustomPolicy: IamOperation<"SimulateCustomPolicy"> = async (input) =>
  simulate(input, { identity: readEach(input.PolicyInputList) }, input.CallerArn);

export const simulatePrincipalPolicy: IamOperation<"SimulatePrincipalPolicy"> = async (input, { store, scope }) => {
  if (!input.PolicySourceArn.includes(":role/")) throw invalidInput("Slipway has only roles, and no users or groups.");
  const role = await requireRole(store, scope, lastArnSegment(input.PolicySourceArn));
  const { identity, boundary } = await policiesOf(store, role);
  return simulate(
    input,
    { identity: [...identity, ...readEach(input.PolicyInputList)], boundary },
    input.CallerArn ?? role.arn,
  );
};

function simulate(input: Simulation, own: Policies, callerArn: string | undefined): Iam.SimulatePolicyResponse {
  const {
    ActionNames,
    ResourceArns,
    ResourcePolicy,
    PermissionsBoundaryPolicyInputList: boundaries,
    ContextEntries = [],
  } = input;
  const resources = ResourceArns?.length ? ResourceArns : ["*"];
  if (ActionNames.length * resources.length > MOST_EVALUATIONS) {
    throw invalidInput(`A simulation can have at most ${MOST_EVALUATIONS} pairs of an action and a resource.`);
  }
  const boundary = boundaries?.length ? readEach(boundaries) : own.boundary;
  const policies = { identity: own.identity, boundary, resource: readEach(ResourcePolicy ? [ResourcePolicy] : []) };
  const given = new Map(ContextEntries.map((entry) => [entry.ContextKeyName?.toLowerCase(), entry.ContextKeyValues]));
  const pairs = ActionNames.flatMap((action) => resources.map((resource) => ({ action, resource })));
  const { items, ...page } = listParts([...pairs.entries()], ([i]) => String(i).padStart(5, "0"), input);

  const EvaluationResults = items.map(([, { action, resource }]): Iam.EvaluationResult => {
    const missing = new Set<string>();
    // A simulation knows all that there is to know: a key that it was not given is absent.
    const keys = (key: string) => {
      if (!given.has(key)) missing.add(key);
      return given.get(key) ?? [];
    };
    const decision = evaluate(policies, { action, resource, keys, principals: callerArn ? [callerArn] : [] });
    const isExplicit = decision.verdict === "denied" && decision.isExplicit;
    return {
      EvalActionName: action,
      EvalResourceName: resource,
      EvalDecision: decision.verdict === "allowed" ? "allowed" : isExplicit ? "explicitDeny" : "implicitDeny",
      MissingContextValues: [...missing],
    };
  });
  return { ...page, EvaluationResults };
}
