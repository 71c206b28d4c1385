import { taskIndexes } from "@slipway/ecs-state";
import { defineCollection, idsOf, type Store } from "@slipway/store";
import { z } from "zod";

/** What format 1 kept on each container. It is the state of the first kind of handle. */
const notesSchema = z.object({
  hostPorts: z.string().optional(),
  discardedId: z.string().optional(),
  killAtMs: z.number().optional(),
});

/** Today's schema would drop those fields. This declares no index or counter, so it changes none. */
const formerTasks = defineCollection({
  name: "task",
  schema: z.looseObject({
    id: z.string(),
    containers: z.array(z.looseObject({ ...notesSchema.shape, runtimeId: z.string().optional() })),
  }),
  idOf: ({ id }) => id,
});

/** Gives a handle to each unfinished task that has containers, so that it is adopted like any other. */
export async function addHandles(store: Store): Promise<void> {
  for await (const page of store.pages(formerTasks, taskIndexes.live)) {
    await store.transact(async (tx) => {
      for (const task of await tx.getMany(formerTasks, idsOf(page))) {
        if (task.handle || !task.containers.some(({ runtimeId, discardedId }) => runtimeId ?? discardedId)) continue;
        const state = task.containers.map((container) => notesSchema.parse(container));
        tx.put(formerTasks, { ...task, handle: { kind: "containers", version: 1, state } });
      }
    });
  }
}
