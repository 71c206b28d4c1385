import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { z } from "zod";
import type { ChangeListener, ContainerState, HealthCheck } from "../driver.ts";
import { parseJson } from "./connection.ts";
import type { Engine } from "./engine.ts";
import { HEALTH_LABEL, TASK_LABEL } from "./naming.ts";
import type { StoreContainers } from "./store-containers.ts";

/** Podman's Docker API cannot turn its own timer off. */
const NEVER_MS = 365 * 24 * 3_600_000;
const LEAST_TIMEOUT_MS = 1_000;
/** What Podman may take around a check, beyond the check's own timeout. */
const OVERHEAD_MS = 5_000;
const TRY_AGAIN_MS = 1_000;

const Timing = z.object({
  intervalMs: z.number(),
  timeoutMs: z.number(),
  retries: z.number(),
  startPeriodMs: z.number(),
});

/** The check as Podman is to hold it: with no schedule of its own, since `PodmanHealth` keeps that. */
export function toPodmanCheck(check: HealthCheck): HealthCheck {
  return {
    ...check,
    intervalMs: NEVER_MS,
    timeoutMs: Math.max(check.timeoutMs, LEAST_TIMEOUT_MS),
    // Under systemd it also runs at the very start, which must not count.
    startPeriodMs: Math.max(check.startPeriodMs, check.intervalMs),
  };
}

export const timingLabel = (check: HealthCheck) => ({ [HEALTH_LABEL]: JSON.stringify(Timing.parse(check)) });

/** Before 5.8 Podman joins the words and splits them at each space, unless together they are a JSON list of several. */
export function toPodmanTest(command: string[], version: string): Docker.HealthConfig["Test"] {
  const splitsWords = version.localeCompare("5.8", "en", { numeric: true }) < 0;
  return splitsWords && command.length > 1 ? [JSON.stringify(command)] : ["CMD", ...command];
}

interface Run {
  startedAtMs: number;
  end: AbortController;
  /** Podman may give no verdict on a check that hangs: it answers with an error, or not at all. */
  hangs: boolean;
}

/**
 * Has Podman run each health check when it is due, for as long as the driver watches. Podman would leave that to systemd,
 * and without systemd runs none. It still counts the failures and keeps the verdict, so a restart loses neither.
 */
export class PodmanHealth {
  readonly #engine: Engine;
  readonly #containers: StoreContainers;
  readonly #runs = new Map<string, Run>();
  #onChange: ChangeListener | undefined;

  constructor(engine: Engine, containers: StoreContainers) {
    this.#engine = engine;
    this.#containers = containers;
  }

  watch(onChange: ChangeListener, ended: Promise<void>): void {
    this.#onChange = onChange;
    void ended.then(() => {
      if (this.#onChange !== onChange) return;
      this.#onChange = undefined;
      for (const id of this.#runs.keys()) this.forget(id);
    });
  }

  /** Begins the checks of a container that is first seen to run, and completes its state. */
  observe(id: string, state: ContainerState): ContainerState {
    const known = this.#runs.get(id);
    if (state.status === "running" && state.startedAtMs === known?.startedAtMs) {
      return known.hangs ? { ...state, health: "UNHEALTHY" } : state;
    }
    this.forget(id);
    if (state.status === "running" && this.#onChange) {
      const run = { startedAtMs: state.startedAtMs, end: new AbortController(), hangs: false };
      this.#runs.set(id, run);
      void this.#keepChecking(id, run);
    }
    return state;
  }

  forget(id: string): void {
    this.#runs.get(id)?.end.abort();
    this.#runs.delete(id);
  }

  async #keepChecking(id: string, run: Run): Promise<void> {
    const { signal } = run.end;
    while (!signal.aborted) {
      try {
        return await this.#checkOnSchedule(id, run);
      } catch {
        await sleep(TRY_AGAIN_MS, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  async #checkOnSchedule(id: string, run: Run): Promise<void> {
    const labels = (await this.#containers.find(id))?.Config.Labels ?? {};
    const timing = Timing.safeParse(parseJson(labels[HEALTH_LABEL] ?? "")).data;
    if (!timing) return;
    const request = { path: `/libpod/containers/${id}/healthcheck`, timeoutMs: timing.timeoutMs + OVERHEAD_MS };
    const countsFromMs = performance.now() + timing.startPeriodMs;
    for (let unanswered = 0; ; ) {
      await sleep(timing.intervalMs, undefined, { signal: run.end.signal });
      const reply = await this.#engine.call({ method: "GET", ...request }).catch(() => undefined);
      if (reply?.status === 404) return this.forget(id);
      if (reply && reply.status < 500) unanswered = 0;
      else if (performance.now() >= countsFromMs || (await this.#hasVerdict(id))) unanswered++;
      const hangs = unanswered >= timing.retries;
      if (hangs === run.hangs) continue;
      run.hangs = hangs;
      this.#onChange?.(labels[TASK_LABEL] ?? "");
    }
  }

  async #hasVerdict(id: string): Promise<boolean> {
    return (await this.#containers.find(id))?.State.Health?.Status !== "starting";
  }
}
