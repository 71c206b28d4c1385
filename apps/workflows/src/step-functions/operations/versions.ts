import { isDeepStrictEqual } from "node:util";
import { pageOfIndex, type Scope, type StepFunctions } from "@slipway/aws-protocol";
import type { Reader, Transaction } from "@slipway/store";
import { readArn, unqualified } from "../arns.ts";
import { askForCleanUp } from "../cleanup.ts";
import { loadProgram } from "../interpreter/programs.ts";
import type { Operation } from "../operation.ts";
import { type Alias, aliases, aliasesOf, machines, versions, versionsOf } from "../records/state-machine.ts";
import { publish } from "./publish.ts";
import { conflict, invalid, notFound, overQuota, pageOf, requireActiveMachine, requireMachine } from "./shared.ts";

const MOST_ALIASES = 100;
const routesTo = (versionArn: string) => (alias: Alias) =>
  alias.routes.some(({ stateMachineVersionArn }) => stateMachineVersionArn === versionArn);

export const publishStateMachineVersion: Operation<"PublishStateMachineVersion"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const machine = await requireActiveMachine(tx, scope, input.stateMachineArn);
    const current = (await loadProgram(tx, machine.revisionId)).isFirst ? "INITIAL" : machine.revisionId;
    if (input.revisionId !== undefined && input.revisionId !== current) {
      throw conflict(
        `Failed to publish the State Machine version for revision ${input.revisionId}. The current State Machine revision is ${current}.`,
      );
    }
    const version = await publish(tx, machine, input.description);
    return { stateMachineVersionArn: versions.idOf(version), creationDate: version.createdAtMs / 1000 };
  });

export const listStateMachineVersions: Operation<"ListStateMachineVersions"> = async (input, { store, scope }) => {
  readArn(input.stateMachineArn, scope, "stateMachine");
  const { items, nextToken } = await pageOfIndex(store, versions, versionsOf(input.stateMachineArn), {
    ...pageOf(input),
    reverse: true,
  });
  const stateMachineVersions = items.map((each) => ({
    stateMachineVersionArn: versions.idOf(each),
    creationDate: each.createdAtMs / 1000,
  }));
  return { stateMachineVersions, nextToken };
};

export const deleteStateMachineVersion: Operation<"DeleteStateMachineVersion"> = (
  { stateMachineVersionArn: arn },
  { store, scope },
) =>
  store.transact(async (tx) => {
    readArn(arn, scope, "stateMachine");
    const version = await tx.get(versions, arn);
    if (!version) return {};
    await tx.guardedSize(aliasesOf(version.machineArn));
    const names = (await tx.all(aliases, aliasesOf(version.machineArn))).filter(routesTo(arn)).map(({ name }) => name);
    if (names.length > 0) {
      throw conflict(
        `Version to be deleted must not be referenced by an alias. Current list of aliases referencing this version: [${names.join(", ")}]`,
      );
    }
    tx.delete(versions, version);
    askForCleanUp(tx, "revision", version.revisionId);
    return {};
  });

/** Gives the ARN of the state machine that the routes lead to. */
async function checkRoutes(tx: Transaction, scope: Scope, routes: StepFunctions.RoutingConfigurationListItem[]) {
  const arns = routes.map(({ stateMachineVersionArn }) => stateMachineVersionArn);
  const weights = routes.map(({ weight }) => weight);
  const refuse = (rule: string, received: unknown[]) => invalid(`${rule} Received: [${received.join(", ")}]`);
  if (arns.some((arn) => !/^\d+$/.test(readArn(arn, scope, "stateMachine")[1] ?? ""))) {
    throw refuse("Routing configuration must contain state machine version ARNs.", arns);
  }
  if (new Set(arns).size < arns.length)
    throw refuse("Routing configuration must contain distinct state machine version ARNs.", arns);
  if (new Set(arns.map(unqualified)).size > 1)
    throw refuse("Routing configuration must contain versions of one state machine.", arns);
  if (weights.reduce((sum, weight) => sum + weight) !== 100)
    throw refuse("Sum of routing configuration weights must equal 100.", weights);
  const machine = await tx.get(machines, unqualified(arns[0] ?? ""));
  if (!machine || (await tx.getMany(versions, arns)).length < arns.length) throw notFound();
  return (await requireActiveMachine(tx, scope, machine.arn)).arn;
}

async function requireAlias(reader: Reader, scope: Scope, arn: string): Promise<Alias> {
  readArn(arn, scope, "stateMachine");
  const alias = await reader.get(aliases, arn);
  if (!alias) throw notFound();
  return alias;
}

export const createStateMachineAlias: Operation<"CreateStateMachineAlias"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { name, description, routingConfiguration: routes } = input;
    const machineArn = await checkRoutes(tx, scope, routes);
    const stateMachineAliasArn = `${machineArn}:${name}`;
    const earlier = await tx.get(aliases, stateMachineAliasArn);
    if (earlier && !isDeepStrictEqual([earlier.routes, earlier.description], [routes, description])) {
      throw conflict(
        "Failed to create alias because an alias with the same name and a different routing configuration already exists.",
      );
    }
    if (!earlier && (await tx.guardedSize(aliasesOf(machineArn))) >= MOST_ALIASES) {
      throw overQuota(`A state machine can have at most ${MOST_ALIASES} aliases.`);
    }
    const alias =
      earlier ??
      tx.put(aliases, { machineArn, name, description, routes, createdAtMs: tx.nowMs, updatedAtMs: tx.nowMs });
    return { stateMachineAliasArn, creationDate: alias.createdAtMs / 1000 };
  });

export const describeStateMachineAlias: Operation<"DescribeStateMachineAlias"> = async (
  { stateMachineAliasArn },
  { store, scope },
) => {
  const { name, description, routes, createdAtMs, updatedAtMs } = await requireAlias(
    store,
    scope,
    stateMachineAliasArn,
  );
  const dates = { creationDate: createdAtMs / 1000, updateDate: updatedAtMs / 1000 };
  return { stateMachineAliasArn, name, description, routingConfiguration: routes, ...dates };
};

export const updateStateMachineAlias: Operation<"UpdateStateMachineAlias"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const alias = await requireAlias(tx, scope, input.stateMachineAliasArn);
    const { description = alias.description, routingConfiguration: routes = alias.routes } = input;
    if ((await checkRoutes(tx, scope, routes)) !== alias.machineArn)
      throw invalid("An alias routes to versions of its own state machine.");
    tx.put(aliases, { ...alias, description, routes, updatedAtMs: tx.nowMs });
    return { updateDate: tx.nowMs / 1000 };
  });

export const deleteStateMachineAlias: Operation<"DeleteStateMachineAlias"> = (
  { stateMachineAliasArn },
  { store, scope },
) =>
  store.transact(async (tx) => {
    readArn(stateMachineAliasArn, scope, "stateMachine");
    const alias = await tx.get(aliases, stateMachineAliasArn);
    if (alias) tx.delete(aliases, alias);
    return {};
  });

export const listStateMachineAliases: Operation<"ListStateMachineAliases"> = async (input, { store, scope }) => {
  const { arn } = await requireMachine(store, scope, input.stateMachineArn);
  const where = arn === input.stateMachineArn ? undefined : routesTo(input.stateMachineArn);
  const { items, nextToken } = await pageOfIndex(store, aliases, aliasesOf(arn), {
    ...pageOf(input),
    reverse: true,
    where,
  });
  const stateMachineAliases = items.map((each) => ({
    stateMachineAliasArn: aliases.idOf(each),
    creationDate: each.createdAtMs / 1000,
  }));
  return { stateMachineAliases, nextToken };
};
