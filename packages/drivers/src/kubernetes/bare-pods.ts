import type { V1PodSpec } from "@kubernetes/client-node";
import { ContainerError } from "../driver.ts";
import type { Runtime } from "../runtime.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { KubeApi } from "./api.ts";
import { containerId, FINALIZER, podName, STORE_LABEL, TASK_LABEL } from "./naming.ts";
import { hasEnded, type Pod } from "./pod.ts";
import { PodLogs } from "./pod-logs.ts";
import { NODE_LOSS_TOLERATIONS } from "./pod-manifest.ts";
import { endOf, failureOf, hasStarted, isDisrupted, isRunning, waitingReasonOf } from "./pod-state.ts";
import { StorePods } from "./store-pods.ts";

export type BarePodOptions = Pick<RuntimeOptions, "storeId" | "kubeContext">;

export interface PodTemplate {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  spec: V1PodSpec;
}

export interface PodReport {
  nodeName?: string;
  address?: string;
  waitingReason?: string;
  hasEnded: boolean;
  isDeleted: boolean;
  /** Something other than its own commands has ended it, or is ending it. */
  isDisrupted: boolean;
  containers: PodContainerReport[];
}

export interface PodContainerReport {
  name: string;
  /** For its output. */
  id: string;
  /** The node's own. */
  containerID?: string;
  hasStarted: boolean;
  isRunning: boolean;
  startedAtMs?: number;
  finishedAtMs?: number;
  exitCode?: number;
  /** In Kubernetes' words. */
  reason?: string;
  /** Why it never will start. */
  failure?: string;
}

/** A store of their own, or the runtime would take these pods for its orphans. */
const storeOf = (storeId: string) => `${storeId}.eks`;

export const barePodName = (storeId: string, id: string) => podName(storeOf(storeId), id);

/** One namespace's pods that are made as they are described, and are no ECS tasks. */
export class BarePods {
  readonly #storeId: string;
  readonly #pods: StorePods;
  readonly #logs: PodLogs;

  constructor({ storeId, kubeContext }: BarePodOptions, kubeNamespace: string) {
    const api = new KubeApi({ kubeContext, kubeNamespace });
    this.#storeId = storeOf(storeId);
    this.#pods = new StorePods(api, this.#storeId);
    this.#logs = new PodLogs(api, this.#pods);
  }

  output: Runtime["output"] = (id, cursor) => this.#logs.output(id, cursor);
  awaitOutput: Runtime["awaitOutput"] = (id, wait) => this.#logs.awaitOutput(id, wait);
  watch: StorePods["watch"] = (onChange, signal) => this.#pods.watch(onChange, signal);

  /** Safe to repeat. Gives a reason if the cluster takes no pod just now, and throws `ContainerError` if it never will. */
  create(id: string, { labels, annotations, spec }: PodTemplate): Promise<string | undefined> {
    const ours = { [STORE_LABEL]: this.#storeId, [TASK_LABEL]: id };
    return this.#pods.create({
      metadata: { name: this.#nameOf(id), labels: { ...labels, ...ours }, annotations, finalizers: [FINALIZER] },
      spec: { ...spec, restartPolicy: "Never", tolerations: NODE_LOSS_TOLERATIONS },
    });
  }

  async observe(id: string): Promise<PodReport | undefined> {
    const pod = await this.#pods.get(this.#nameOf(id));
    return pod && reportOf(pod);
  }

  /** The pod's output outlasts the stop, unless that is hurried. */
  async stop(id: string, hurriedSeconds?: number): Promise<void> {
    const pod = await this.#pods.get(this.#nameOf(id));
    if (pod) await this.#pods.stop(pod, hurriedSeconds);
  }

  /** Its node is not expected to say more of this container. */
  giveUp(containerId: string): void {
    this.#logs.giveUp(containerId);
  }

  async remove(id: string): Promise<void> {
    const pod = await this.#pods.get(this.#nameOf(id));
    if (!pod) return;
    for (const container of reportOf(pod).containers) this.#logs.forget(container.id);
    await this.#pods.remove(pod.metadata.name);
  }

  /** None in a namespace that Slipway may not read. */
  async list(): Promise<string[]> {
    const pods = await this.#pods.all().catch((error) => {
      if (!(error instanceof ContainerError)) throw error;
      return [];
    });
    return pods.flatMap(({ metadata }) => metadata.labels[TASK_LABEL] ?? []);
  }

  close(): void {
    this.#logs.forgetAll();
  }

  #nameOf(id: string): string {
    return podName(this.#storeId, id);
  }
}

function reportOf(pod: Pod): PodReport {
  const { metadata, spec, status } = pod;
  return {
    nodeName: spec.nodeName,
    address: status.podIP,
    waitingReason: waitingReasonOf(pod),
    hasEnded: hasEnded(pod),
    isDeleted: metadata.deletionTimestamp !== undefined,
    isDisrupted: isDisrupted(pod),
    containers: [...status.initContainerStatuses, ...status.containerStatuses].map((container) => {
      const { name, containerID, state } = container;
      const end = endOf(container);
      return {
        ...{ name, containerID, id: containerId(metadata.name, name) },
        ...{ hasStarted: hasStarted(pod, name), isRunning: isRunning(pod, name) },
        startedAtMs: state.running?.startedAt ?? (end?.startedAt || undefined),
        finishedAtMs: end?.finishedAt ?? undefined,
        exitCode: end?.exitCode,
        reason: end?.reason ?? state.waiting?.reason,
        failure: failureOf(pod, name)?.message,
      };
    }),
  };
}
