import { type Ecs, parseArn, type Scope, scopeKey } from "@slipway/aws-protocol";
import {
  findNamespace,
  findRegistry,
  hasRecord,
  idFrom,
  namespaceNamed,
  namespaces,
  privateNamespacesIn,
} from "@slipway/discovery-state";
import type { RevisionSpec, Task } from "@slipway/ecs-state";
import type { Reader, Transaction } from "@slipway/store";
import { invalid } from "../input-checks.ts";

/** Service Connect may name a namespace that does not exist yet, which makes one. */
export async function ensureNamespace(tx: Transaction, scope: Scope, name: string | undefined): Promise<void> {
  if (!name || parseArn(name) || (await namespaceNamed(tx, scope, name))) return;
  const id = idFrom("ns", `${scopeKey(scope)} ${name} ${tx.nowMs}`);
  const tags = [{ Key: "AmazonECSManaged", Value: "true" }];
  tx.put(namespaces, { scope, id, name, type: "HTTP", tags, createdAtMs: tx.nowMs });
}

export async function checkRegistry(
  reader: Reader,
  scope: Scope,
  { registryArn = "", port, containerName, containerPort }: Ecs.ServiceRegistry,
  { networkMode }: Ecs.TaskDefinition,
): Promise<void> {
  const registry = parseArn(registryArn) && (await findRegistry(reader, scope, registryArn));
  if (!registry) throw invalid(`The service discovery service ${registryArn} was not found.`);
  const namesPort = containerName !== undefined && containerPort !== undefined;
  if (networkMode !== "awsvpc" && (!namesPort || hasRecord(registry, "A"))) {
    throw invalid(
      "When specifying 'host' or 'bridge' for networkMode, values for 'containerName' and 'containerPort' must be specified from the task definition, and only SRV records are supported.",
    );
  }
  if (hasRecord(registry, "SRV") && namesPort === (port !== undefined))
    throw invalid(
      "Specify a value for either 'port' or the 'containerName' and 'containerPort' combination, but not both.",
    );
}

/** While its account and region have a private DNS namespace, a new task joins the network in which its names resolve. */
export async function privateDnsFor(reader: Reader, scope: Scope): Promise<Task["privateDns"]> {
  return (await reader.size(privateNamespacesIn(scope))) > 0 ? {} : undefined;
}

/** The name follows health through a forwarder, which will do only if one container has all the ports, and they are TCP. */
function serverOf({ containerDefinitions = [] }: Ecs.TaskDefinition) {
  const servers = containerDefinitions.filter(({ portMappings }) => portMappings?.length);
  const mappings = servers.flatMap(({ portMappings = [] }) => portMappings);
  const ports = mappings.flatMap(({ containerPort, protocol }) =>
    containerPort && protocol !== "udp" ? containerPort : [],
  );
  const [{ name: container = "", healthCheck } = {}] = servers;
  const needsHealth = healthCheck !== undefined && servers.length === 1 && ports.length === mappings.length;
  return ports.length > 0 ? { container, ports: [...new Set(ports)], needsHealth } : undefined;
}

/** What a service's new tasks need of Cloud Map. */
export async function discoveryFor(reader: Reader, scope: Scope, spec: RevisionSpec, definition: Ecs.TaskDefinition) {
  const {
    serviceRegistries: [serviceRegistry],
    serviceConnectConfiguration: connect,
  } = spec;
  const registry = serviceRegistry && (await findRegistry(reader, scope, serviceRegistry.registryArn ?? ""));
  const home =
    registry && hasRecord(registry, "A") ? await findNamespace(reader, scope, registry.namespaceId) : undefined;
  const name = home?.type === "DNS_PRIVATE" ? `${registry?.name}.${home.name}`.toLowerCase() : undefined;
  // An ARN that Cloud Map does not know stands for itself.
  const named =
    connect?.namespace && parseArn(connect.namespace) && (await findNamespace(reader, scope, connect.namespace));
  const privateDns = name ? { name, server: serverOf(definition) } : await privateDnsFor(reader, scope);
  return {
    connect: named ? { ...connect, namespace: named.name } : connect,
    serviceRegistry: registry && serviceRegistry,
    // A task is in one network, and Service Connect has its own.
    privateDns: connect?.enabled ? undefined : privateDns,
  };
}
