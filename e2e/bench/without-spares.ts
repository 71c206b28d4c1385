import { JobClient } from "../demo/job-client.ts";
import { COMMAND, startSlipway } from "../demo/temporary-slipway.ts";

export const WITHOUT_SPARES = "The same with --reuse-networks none";

/** Its jobs each make a network, as a baseline's containers do, so the difference is Slipway's own cost. */
export async function startWithoutSpares() {
  const slipway = await startSlipway("docker", [COMMAND, "start", "--reuse-networks", "none"]);
  try {
    return { ...slipway, client: await JobClient.create(slipway.url) };
  } catch (error) {
    await slipway[Symbol.asyncDispose]();
    throw error;
  }
}
