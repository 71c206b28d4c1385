import { createHash } from "node:crypto";
import { type Ec2, isJsonObject, refusal, type Scope, scopeKey } from "@slipway/aws-protocol";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import type { Store } from "@slipway/store";
import type { Ec2Operation } from "../operation.ts";
import { addDefaultVpc, withDefaultAcls } from "./defaults.ts";
import { Network } from "./network.ts";
import { type Resource, regions, resourcesIn, storedResources } from "./resources.ts";

/** A region's default resources have the same ids in every Slipway, and are stored only once something changes. */
function defaultResources(scope: Scope): Resource[] {
  let serial = 0;
  const network = new Network(scope, [], () =>
    createHash("sha256")
      .update(`${scopeKey(scope)} ${serial++}`)
      .digest("hex"),
  );
  addDefaultVpc(network);
  return [...network.resources.values()];
}

/** Runs `work` on a region's resources, and commits what it changed. */
export function withNetwork<T>(
  { store, scope }: { store: Store; scope: Scope },
  input: unknown,
  work: (network: Network) => T,
): Promise<T> {
  return store.transact(async (tx) => {
    const isStored = await tx.get(regions, scopeKey(scope));
    const stored = isStored ? await tx.all(storedResources, resourcesIn(scope)) : [];
    const before = withDefaultAcls(isStored ? stored.map(({ resource }) => resource) : defaultResources(scope));
    const network = new Network(scope, before, store.newId);
    const output = work(network);
    if (isJsonObject(input) && input.DryRun) {
      throw refusal("DryRunOperation", 412)("Request would have succeeded, but DryRun flag is set.");
    }
    const isKept = (resource: Resource) => network.resources.get(resource.id) === resource;
    if (before.length === network.resources.size && before.every(isKept)) return output;
    tx.put(regions, { key: scopeKey(scope) });
    const unchanged = new Set(stored.map(({ resource }) => resource));
    for (const record of stored) if (!network.resources.has(record.resource.id)) tx.delete(storedResources, record);
    for (const resource of network.resources.values())
      if (!unchanged.has(resource)) tx.put(storedResources, { scope, resource });
    return output;
  });
}

/** An operation that is a function of the region's resources alone. */
export function inNetwork<Name extends keyof Ec2.Operations>(
  work: (input: Ec2.Operations[Name]["input"], network: Network) => Ec2.Operations[Name]["output"],
): Ec2Operation<Name> {
  return (input, context) => withNetwork(context, input, (network) => work(input, network));
}

/** Refuses the first of these members that is set, or in EC2's wrapped form is true. */
export function refuseMembers<Input>(input: Input, members: (keyof Input & string)[]): void {
  const isSet = (value: unknown) => (isJsonObject(value) && "Value" in value ? value.Value : value);
  const member = members.find((name) => isSet(input[name]));
  if (member) throw ec2Service.notBuilt(`Slipway does not support ${member}.`);
}
