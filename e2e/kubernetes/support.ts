import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The variables that put a Slipway on the cluster, in a `*.kubernetes.ts` file. */
export const ON_KUBERNETES = { SLIPWAY_RUNTIME: "kubernetes" };

const run = promisify(execFile);

export const kubectl = async (...args) => (await run("kubectl", args)).stdout;

/** Only for the private cluster. */
export const cluster = (...args) => run("bash", [process.env.TEST_OWN_CLUSTER, ...args]);

export async function podOf(taskArn) {
  const selector = `slipway.task=${taskArn.split("/").at(-1)}`;
  return JSON.parse(await kubectl("get", "pods", "-l", selector, "-o", "json")).items[0];
}
