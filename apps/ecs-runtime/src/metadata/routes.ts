import { AwsError, serviceUnavailable } from "@slipway/aws-protocol";
import { type Runtime, RuntimeUnavailableError } from "@slipway/drivers";
import { type TaskContainer, taskDefinitions, tasks } from "@slipway/ecs-state";
import { type AppContext, notFound, type Route, type RouteTable } from "@slipway/service";
import { specNameOf } from "../supervisor/container-source.ts";
import { containerDocument, type Subject, taskDocument } from "./documents.ts";

type Answer = (subject: Subject, container: TaskContainer, runtime: Runtime) => Promise<object>;

const ANSWERS: Record<string, Answer> = {
  "": containerDocument,
  "/task": (subject, _, runtime) => taskDocument(subject, runtime),
  "/taskWithTags": async (subject, _, runtime) => ({
    ...(await taskDocument(subject, runtime)),
    TaskTags: Object.fromEntries(subject.task.tags.map(({ key, value = "" }) => [key, value])),
  }),
  async "/stats"(_, container, runtime) {
    const stats = await statsOf(container, runtime);
    if (!stats) throw notFound(`The container ${container.name} is not running.`);
    return stats;
  },
  async "/task/stats"({ task }, _, runtime) {
    const created = task.containers.filter(({ runtimeId }) => runtimeId);
    const entries = created.map(async (each) => [each.runtimeId, (await statsOf(each, runtime)) ?? null]);
    return Object.fromEntries(await Promise.all(entries));
  },
};

async function statsOf({ runtimeId, lastStatus }: TaskContainer, { access, name }: Runtime) {
  if (!access.stats) throw new AwsError("UnsupportedFeatureException", `The ${name} runtime has no statistics.`);
  return runtimeId && lastStatus !== "STOPPED" ? access.stats(runtimeId) : undefined;
}

/** The task metadata endpoint. Version 4 only adds to version 3, so both get its answers. */
export function metadataRoutes(runtime: Runtime): RouteTable<AppContext> {
  const routeFor =
    (answer: Answer): Route<AppContext> =>
    async ({ param }, { store, settings }) => {
      const { task, container } = await findContainer(store, param("id"));
      const revision = await store.get(taskDefinitions, task.taskDefinitionArn);
      const subject = { task, taskDefinition: revision?.definition ?? {}, timeScale: settings.timeScale };
      return answer(subject, container, runtime).catch((error) => {
        throw error instanceof RuntimeUnavailableError ? serviceUnavailable(error.message) : error;
      });
    };
  const entries = Object.entries(ANSWERS).flatMap(([path, answer]) =>
    ["v3", "v4"].map((version) => [`GET /${version}/:id${path}`, routeFor(answer)]),
  );
  return Object.fromEntries(entries);
}

/** By the id at the end of a container's URIs. */
export async function findContainer(store: AppContext["store"], id: string) {
  const task = await store.get(tasks, id.split("-", 1)[0] ?? "");
  const container = task?.containers.find(({ name }) => specNameOf(task, name) === id);
  if (!task || !container) throw notFound(`There is no container with the id ${id}.`);
  return { task, container };
}
