import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { z } from "zod";
import { type ChangeListener, type ContainerSummary, ImageAbsentError } from "../driver.ts";
import { messageOf, readBody, readMessages, unavailable } from "./connection.ts";
import { Inspection, isLive, Labels, toContainerState } from "./container-state.ts";
import { type Engine, refusedBy } from "./engine.ts";
import { STORE_LABEL, TASK_LABEL } from "./naming.ts";

const CONFLICT_PAUSE_MS = 100;
const CONFLICT_TRIES = 200;
/** The engine would take anything shorter for a name or a prefix. */
const CONTAINER_ID = /^[0-9a-f]{64}$/;

const Created = z.object({ Id: z.string() });
const Containers = z.array(z.object({ Id: z.string(), State: z.string(), Labels }));
const ContainerEvent = z.object({
  Action: z.string(),
  Actor: z.object({ ID: z.string().optional(), Attributes: Labels }),
});
/** SIGHUP, SIGUSR1 and SIGUSR2, by which programs are told to reload or report rather than to end. */
const HARMLESS_SIGNALS = ["1", "10", "12"];

/** The engine's containers as one store sees them: those of any other do not exist. */
export class StoreContainers {
  readonly #engine: Engine;
  readonly #storeId: string;

  constructor(engine: Engine, storeId: string) {
    this.#engine = engine;
    this.#storeId = storeId;
  }

  async create(name: string, body: Docker.ContainerCreateOptions): Promise<string> {
    for (let tries = 0; tries < CONFLICT_TRIES; tries++) {
      const reply = await this.#engine.change({ method: "POST", path: "/containers/create", query: { name }, body });
      if (reply.status < 300) return readBody(reply, Created).Id;
      // Whatever the status: the engine checks the image before the name, and old Podman answers 500 to a conflict.
      const existing = await this.lookUp(name);
      if (existing && this.#owns(existing.Config.Labels)) return existing.Id;
      if (reply.status === 404) throw new ImageAbsentError(messageOf(reply));
      if (existing || reply.status !== 409) throw refusedBy(reply);
      // Another create holds the name. Its container will appear, or it will fail and free the name.
      await sleep(CONFLICT_PAUSE_MS);
    }
    throw unavailable(`the name ${name} is reserved, but no container has it`);
  }

  async watch(onChange: ChangeListener, signal: AbortSignal): Promise<{ ended: Promise<void> }> {
    const filters = {
      type: ["container"],
      event: ["kill", "die", "destroy", "health_status"],
      label: [this.#storeFilter],
    };
    const opened = await this.#engine
      .open({ method: "GET", path: "/events", query: { filters } }, signal)
      .catch((error) => {
        if (!signal.aborted) throw error;
      });
    if (!opened) return { ended: Promise.resolve() };
    if ("status" in opened) throw unavailable(messageOf(opened));
    const relay = async () => {
      for await (const { Action, Actor } of readMessages(opened.stream, ContainerEvent)) {
        const taskId = this.#taskOf(Actor.Attributes);
        const isToldToEnd = Action === "kill" && !HARMLESS_SIGNALS.includes(Actor.Attributes?.signal ?? "");
        if (taskId !== undefined) onChange(taskId, isToldToEnd ? Actor.ID : undefined);
      }
    };
    // A broken stream is just the subscription's end.
    return { ended: relay().catch(() => undefined) };
  }

  async remove(id: string): Promise<void> {
    for (let tries = 1; ; tries++) {
      const reply = await this.#engine.change({
        method: "DELETE",
        path: `/containers/${id}`,
        query: { force: true, v: true },
      });
      if (reply.status < 300 || reply.status === 404) return;
      // 409: another removal is under way.
      if (reply.status !== 409 || tries === CONFLICT_TRIES) throw unavailable(messageOf(reply));
      await sleep(CONFLICT_PAUSE_MS);
    }
  }

  async list(labelFilters: string[]): Promise<ContainerSummary[]> {
    const query = { all: true, filters: { label: [this.#storeFilter, ...labelFilters] } };
    const containers = readBody(
      await this.#engine.call({ method: "GET", path: "/containers/json", query }),
      Containers,
    );
    return containers.flatMap((container) => {
      const taskId = this.#taskOf(container.Labels);
      return taskId === undefined ? [] : { id: container.Id, taskId, running: isLive(container.State) };
    });
  }

  async findRunning(id: string): Promise<Inspection | undefined> {
    const container = await this.find(id);
    return container && toContainerState(container).status === "running" ? container : undefined;
  }

  async find(id: string): Promise<Inspection | undefined> {
    const container = CONTAINER_ID.test(id) ? await this.lookUp(id) : undefined;
    return this.#owns(container?.Config.Labels) ? container : undefined;
  }

  async lookUp(idOrName: string): Promise<Inspection | undefined> {
    const reply = await this.#engine.call({ method: "GET", path: `/containers/${encodeURIComponent(idOrName)}/json` });
    return reply.status === 404 ? undefined : readBody(reply, Inspection);
  }

  #owns(labels: z.infer<typeof Labels>): boolean {
    return labels?.[STORE_LABEL] === this.#storeId;
  }

  #taskOf(labels: z.infer<typeof Labels>): string | undefined {
    return this.#owns(labels) ? labels?.[TASK_LABEL] : undefined;
  }

  get #storeFilter(): string {
    return `${STORE_LABEL}=${this.#storeId}`;
  }
}
