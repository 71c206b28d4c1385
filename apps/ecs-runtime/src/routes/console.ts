import {
  decodePageToken,
  ecsErrors,
  encodePageToken,
  parseScopeKey,
  sameScope,
  scopeOfArn,
} from "@slipway/aws-protocol";
import { jobIdOfTask } from "@slipway/batch-state";
import type { Listing, Repair, ScopesInUse, TaskRow } from "@slipway/console-api";
import { arnUnderCluster, clusterArnOf, clusterIndexes, type Task, taskIndexes, tasks } from "@slipway/ecs-state";
import { readRepairs } from "@slipway/reconciler";
import type { RouteTable } from "@slipway/service";
import type { Reader } from "@slipway/store";
import { z } from "zod";
import { toWireTasks } from "../tasks/wire-task.ts";

const MOST_SCOPES = 50;
const TASKS_PER_PAGE = 50;

const idsSchema = z.strictObject({
  ids: z
    .string()
    .transform((text) => text.split(","))
    .pipe(z.array(z.string()).max(TASKS_PER_PAGE)),
});

const taskQuerySchema = z.strictObject({
  desired: z.enum(["RUNNING", "STOPPED"]),
  service: z.string().optional(),
  page: z.string().optional(),
});

/** What the web console shows and the ECS API does not give. None changes anything. */
export const consoleRoutes: RouteTable<{ store: Reader }> = {
  "GET /console/scopes": (_, { store }) => readScopes(store),
  "GET /console/repairs": async (_, { store }): Promise<Listing<Repair>> => ({ items: await readRepairs(store) }),
  // By id alone, since a task outlives its cluster.
  "GET /console/tasks": async ({ scope, query }, { store }): Promise<Listing<TaskRow>> => {
    const found = await store.getMany(tasks, query(idsSchema).ids);
    const inScope = found.filter(({ clusterArn }) => sameScope(scopeOfArn(clusterArn), scope));
    return { items: await toRows(store, inScope) };
  },
  "GET /console/clusters/:name/tasks": async ({ scope, param, query }, { store }): Promise<Listing<TaskRow>> => {
    const { desired, service, page } = query(taskQuerySchema);
    const clusterArn = clusterArnOf(scope, param("name"));
    const index = service
      ? taskIndexes.ofService(arnUnderCluster(clusterArn, "service", service), desired)
      : taskIndexes.byDesiredStatus(clusterArn, desired);
    const { items, next } = await store.page(tasks, index, {
      reverse: true,
      limit: TASKS_PER_PAGE,
      after: decodePageToken(index, page, ecsErrors.badToken),
    });
    return { items: await toRows(store, items), next: encodePageToken(index, next) };
  },
};

/** Those with a cluster, which every compute environment has too. It reads one entry for each. */
async function readScopes(reader: Reader): Promise<ScopesInUse> {
  const scopes = [];
  for (let from = ""; scopes.length < MOST_SCOPES; ) {
    const [hit] = await reader.scan(clusterIndexes.byScope, { from, limit: 1 });
    if (!hit) break;
    scopes.push(parseScopeKey(hit.order));
    from = `${hit.order} `;
  }
  return { scopes };
}

async function toRows(reader: Reader, found: Task[]): Promise<TaskRow[]> {
  const described = await toWireTasks(reader, found, { withTags: true });
  return found.map(({ id, watchers, containers }, i) => ({
    ...described[i],
    id,
    jobId: jobIdOfTask({ watchers }),
    essential: containers.flatMap(({ name, essential }) => (essential ? name : [])),
    logs: containers
      .toSorted((a, b) => Number(b.essential) - Number(a.essential))
      .flatMap(({ name, logStream }) => (logStream ? { container: name, ...logStream } : [])),
  }));
}
