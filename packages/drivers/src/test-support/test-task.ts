import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import type { ContainerSpec, OutputFrame, OutputOptions } from "../driver.ts";
import type { Failure, ObservedState, Progress, Runtime, RuntimeContainer, RuntimeTask } from "../runtime.ts";
import { aSpec, textOf } from "./containers.ts";

export interface TestContainer extends Partial<RuntimeContainer> {
  script?: string;
  spec?: Partial<ContainerSpec>;
}

/** The least that a supervisor does for one task. `stored` stands for its record. */
export class TestTask {
  /** Replace it to restart Slipway. */
  runtime: Runtime;
  readonly stored: RuntimeTask;
  readonly states: Record<string, ObservedState> = {};
  readonly failures: Record<string, Failure> = {};
  private readonly specs = new Map<string, ContainerSpec>();

  constructor(runtime: Runtime, image: string, given: TestContainer[]) {
    const id = randomUUID().replaceAll("-", "");
    const containers = given.map(({ name = "main", script = "", spec, ...rules }, i): RuntimeContainer => {
      const specName = `${id}-${i}`;
      this.specs.set(name, aSpec({ name: specName, taskId: id, image, command: ["sh", "-c", script], ...spec }));
      const plain = { dependsOn: [], sources: [], serves: [], mayHaveVolumes: false, stopTimeoutMs: 300_000 };
      return { name, specName, essential: true, status: "PENDING", ...plain, ...rules };
    });
    this.runtime = runtime;
    this.stored = { id, containers };
  }

  /** Observes and records. Answers with the containers' statuses. */
  async observe(): Promise<string[]> {
    for (const [name, state] of (await this.runtime.observe(this.stored)).containers) {
      this.states[name] = state;
      if (state.status === "running") this.change(name, { status: "RUNNING", health: state.health });
      else if (state.status === "exited") this.change(name, { status: "STOPPED", exitCode: state.exitCode });
      else if (state.status !== "created") this.change(name, { status: "STOPPED" });
    }
    return this.stored.containers.map(({ status }) => status);
  }

  /** One step, whose progress is not stored. */
  async ensure(): Promise<Progress> {
    const { runtime, stored } = this;
    const specs = new Map([...this.specs].filter(([name]) => this.container(name).id === undefined));
    const launch = { specs, credentialsOf: async () => undefined, beforeStart: async () => {}, nowMs: Date.now };
    return runtime.ensure(stored, launch, await runtime.observe(stored));
  }

  /** Resolves once no container is still to start. */
  async start(): Promise<this> {
    await this.driveWhile("PENDING", () => this.ensure());
    return this;
  }

  async finish(): Promise<this> {
    await this.start();
    await expect.poll(() => this.observe()).not.toContain("RUNNING");
    return this;
  }

  /** One step. A container that takes the signal and runs on stays as it is. */
  async signal(withinMs?: number): Promise<void> {
    this.commit(await this.runtime.stop(this.stored, { nowMs: Date.now, withinMs }));
  }

  async stop(withinMs?: number): Promise<void> {
    const step = () => this.runtime.stop(this.stored, { nowMs: Date.now, withinMs });
    await this.driveWhile("PENDING", step);
    await this.driveWhile("RUNNING", step);
  }

  async frames(name = "main", options: Partial<OutputOptions> = {}): Promise<OutputFrame[]> {
    const batches: OutputFrame[][] = [];
    const cursor = { signal: new AbortController().signal, ...options };
    for await (const batch of this.runtime.output(this.container(name).id ?? "", cursor)) batches.push(batch);
    return batches.flat();
  }

  async text(name = "main"): Promise<string> {
    return textOf(await this.frames(name));
  }

  /** Waits until the container has printed a whole line. */
  async firstLine(name = "main"): Promise<OutputFrame[]> {
    await expect.poll(() => this.text(name)).toContain("\n");
    return this.frames(name);
  }

  awaitMore(seen: OutputFrame[], signal = new AbortController().signal): Promise<void> {
    return this.runtime.awaitOutput(this.container("main").id ?? "", { afterNs: seen.at(-1)?.timeNs, signal });
  }

  commit(progress: Progress): void {
    // A handle must survive being stored.
    if ("handle" in progress) this.stored.handle = JSON.parse(JSON.stringify(progress.handle));
    if (progress.kind === "made") for (const { name, id } of progress.containers) this.change(name, { id });
    if (progress.kind === "discarded") this.change(progress.container, { id: undefined });
    if (progress.kind === "failed") {
      this.failures[progress.container] = progress.failure;
      this.change(progress.container, { status: "STOPPED" });
    }
    if (progress.kind !== "abandoned") return;
    for (const container of this.stored.containers) if (container.status === "PENDING") container.status = "STOPPED";
  }

  private async driveWhile(status: RuntimeContainer["status"], step: () => Promise<Progress>): Promise<void> {
    const look = async () => {
      if ((await this.observe()).includes(status)) this.commit(await step());
      return this.observe();
    };
    await expect.poll(look).not.toContain(status);
  }

  private container(name: string): RuntimeContainer {
    const container = this.stored.containers.find((each) => each.name === name);
    if (!container) throw new Error(`There is no container ${name}.`);
    return container;
  }

  private change(name: string, change: Partial<RuntimeContainer>): void {
    Object.assign(this.container(name), change);
  }
}
