import type { Ecs } from "@slipway/aws-protocol";
import { healthCheckOf } from "@slipway/ecs-state";
import { invalid } from "../input-checks.ts";

export function parseLink(link: string): { name: string; alias: string } {
  const [name = "", ...alias] = link.split(":");
  return { name, alias: alias.join(":") || name };
}

/** The containers that must exist before this one can be created. */
export function sourcesOf({ links = [], volumesFrom = [] }: Ecs.ContainerDefinition): string[] {
  return [
    ...links.map((link) => parseLink(link).name),
    ...volumesFrom.map(({ sourceContainer = "" }) => sourceContainer),
  ];
}

/** A link, or a use of another's volumes, orders containers just as `dependsOn` does. */
export function dependenciesOf(container: Ecs.ContainerDefinition): Ecs.ContainerDependency[] {
  const implied = sourcesOf(container).map((containerName) => ({ containerName, condition: "START" as const }));
  return [...(container.dependsOn ?? []), ...implied];
}

export function prerequisitesOf(container: Ecs.ContainerDefinition): (string | undefined)[] {
  return dependenciesOf(container).map(({ containerName }) => containerName);
}

export function checkDependencies(containers: Ecs.ContainerDefinition[]): void {
  const byName = new Map(containers.map((container) => [container.name, container]));
  for (const container of containers) {
    for (const name of prerequisitesOf(container)) {
      if (!byName.has(name)) {
        throw invalid(
          `Container '${container.name}' depends on '${name ?? ""}', which is not a container in the task definition.`,
        );
      }
    }
    for (const { containerName, condition } of container.dependsOn ?? []) {
      const target = byName.get(containerName) ?? {};
      if (target.essential !== false && (condition === "SUCCESS" || condition === "COMPLETE")) {
        throw invalid("A dependency container with SUCCESS or COMPLETE condition cannot be an essential container");
      }
      if (condition === "HEALTHY" && !healthCheckOf(target)) {
        throw invalid("A dependency container with HEALTHY condition must have health check configured.");
      }
    }
  }
  const stuck = neverStartable(containers).map(({ name }) => name);
  if (stuck.length > 0)
    throw invalid(`Container dependencies contain a cycle, so these cannot start: ${stuck.join(", ")}.`);
}

function neverStartable(waiting: Ecs.ContainerDefinition[]): Ecs.ContainerDefinition[] {
  const names = new Set(waiting.map(({ name }) => name));
  const blocked = waiting.filter((container) => prerequisitesOf(container).some((name) => names.has(name)));
  return blocked.length === waiting.length ? blocked : neverStartable(blocked);
}
