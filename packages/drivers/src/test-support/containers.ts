import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import type { ContainerSpec, ContainerState, Driver, OutputFrame, OutputOptions } from "../driver.ts";

// A shell runs a trap only between commands, and as process 1 it ignores a signal that has no trap.
export const IDLE = "while :; do sleep 0.1; done";

export function aSpec(overrides: Partial<ContainerSpec> = {}): ContainerSpec {
  return {
    name: randomUUID(),
    taskId: randomUUID(),
    image: "busybox",
    environment: {},
    labels: {},
    network: "bridge",
    ports: [],
    mounts: [],
    tmpfs: [],
    ulimits: [],
    sysctls: {},
    extraHosts: [],
    dnsServers: [],
    dnsSearchDomains: [],
    addCapabilities: [],
    dropCapabilities: [],
    devices: [],
    securityOptions: [],
    ...overrides,
  };
}

export async function launch(driver: Driver, script: string, overrides: Partial<ContainerSpec> = {}): Promise<string> {
  const id = await driver.create(aSpec({ command: ["sh", "-c", script], ...overrides }));
  await driver.start(id);
  return id;
}

export async function finalState(driver: Driver, id: string): Promise<ContainerState> {
  await expect.poll(async () => (await driver.inspect(id)).status).not.toMatch(/created|running/);
  return driver.inspect(id);
}

export async function framesOf(driver: Driver, id: string, options: Partial<OutputOptions> = {}) {
  const batches: OutputFrame[][] = [];
  const signal = new AbortController().signal;
  for await (const batch of driver.readOutput(id, { signal, ...options })) batches.push(batch);
  return batches.flat();
}

export function textOf(frames: OutputFrame[], channel: OutputFrame["channel"] = "stdout"): string {
  return Buffer.concat(frames.filter((frame) => frame.channel === channel).map((frame) => frame.data)).toString();
}

/** Waits until the container has printed a whole line, and gives what it printed. */
export async function firstOutput(driver: Driver, id: string): Promise<string> {
  await expect.poll(async () => textOf(await framesOf(driver, id))).toContain("\n");
  return textOf(await framesOf(driver, id)).trim();
}

export async function finalOutput(driver: Driver, id: string): Promise<string> {
  await finalState(driver, id);
  return textOf(await framesOf(driver, id));
}
