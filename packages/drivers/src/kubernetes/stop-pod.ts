import type { Progress, RuntimeContainer, RuntimeTask, StopOrder } from "../runtime.ts";
import { handleWith, notesOf } from "./handle.ts";
import { HELD_IMAGE, placeOf } from "./naming.ts";
import { hasEnded, imageOf, type Pod } from "./pod.ts";
import { failureOf, isDisrupted } from "./pod-state.ts";
import type { StorePods } from "./store-pods.ts";

/** After a pod's grace period, for its node to say that it has ended. */
const REPORT_WITHIN_MS = 15_000;
const LOOK_AGAIN_MS = 1_000;

const nameInPod = ({ id = "" }: RuntimeContainer) => placeOf(id).container;

/** A step towards the end of a task's pod. */
export async function stopPod(pods: StorePods, task: RuntimeTask, pod: Pod, order: StopOrder): Promise<Progress> {
  const { name, deletionTimestamp } = pod.metadata;
  const { nodeName, terminationGracePeriodSeconds } = pod.spec;
  const { giveUpAtMs, hasGivenUp } = notesOf(task);
  const nowMs = order.nowMs();
  const waiting = { kind: "waiting", untilMs: nowMs + LOOK_AGAIN_MS } as const;
  const pending = task.containers.filter(({ status }) => status === "PENDING");
  const running = task.containers.filter(({ status }) => status === "RUNNING");
  const isHeld = (container: RuntimeContainer) => imageOf(pod, nameInPod(container)) === HELD_IMAGE;

  if (!nodeName && !deletionTimestamp) {
    await pods.stop(pod);
    return { kind: "started" };
  }
  const mayStart = (container: RuntimeContainer) => !isHeld(container) && !failureOf(pod, nameInPod(container));
  const isOverdue = giveUpAtMs !== undefined && giveUpAtMs <= nowMs;
  if (pending.length > 0 && (!nodeName || hasEnded(pod) || isOverdue || !pending.some(mayStart))) {
    return { kind: "abandoned" };
  }
  if (pending.length + running.length === 0) return { kind: "waiting" };
  // A node that is merely slow is waited for. The cluster deletes the pods of one that is dead.
  if (isOverdue && !hasGivenUp && deletionTimestamp && isDisrupted(pod)) {
    return { kind: "handleChanged", handle: handleWith(task, { hasGivenUp: true }) };
  }

  // A container outlives those that depend on it.
  const needed = running.flatMap(({ dependsOn }) => dependsOn.map(({ container }) => container));
  const unneeded = running.filter((container) => !needed.includes(container.name));
  const isHurried = order.withinMs !== undefined;
  if (unneeded.length < running.length && !isHurried && !deletionTimestamp) {
    const next = unneeded.filter((container) => !isHeld(container));
    const images = next.map((container) => ({ name: nameInPod(container), image: HELD_IMAGE }));
    if (images.length > 0) await pods.setImages(name, images);
    return waiting;
  }

  // An eviction keeps the grace period that it was given.
  const graceSeconds = deletionTimestamp
    ? terminationGracePeriodSeconds
    : Math.min(terminationGracePeriodSeconds, Math.max(1, Math.ceil((order.withinMs ?? Infinity) / 1000)));
  await pods.stop(pod, isHurried ? graceSeconds : undefined);
  if (giveUpAtMs !== undefined) return waiting;
  const handle = handleWith(task, { giveUpAtMs: nowMs + graceSeconds * 1000 + REPORT_WITHIN_MS });
  return { kind: "handleChanged", handle };
}
