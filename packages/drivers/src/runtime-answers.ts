import type { Runtime } from "./runtime.ts";

/** Tells an outage from trouble with one container or image. */
export function runtimeAnswers(runtime: Pick<Runtime, "probe">): Promise<boolean> {
  return runtime.probe().then(
    () => true,
    () => false,
  );
}
