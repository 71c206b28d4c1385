import type { Ecs, Handler } from "@slipway/aws-protocol";
import type { AppContext } from "@slipway/service";
import type { TaskFaults } from "./injection/task-faults.ts";

export type OperationContext = Pick<AppContext, "store" | "settings"> & { faults: TaskFaults };
export type Operation<Name extends keyof Ecs.Operations> = Handler<Ecs.Operations, Name, OperationContext>;
