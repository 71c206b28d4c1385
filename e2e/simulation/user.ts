import { batchService, createClient, ecsService } from "@slipway/aws-protocol";
import { stepFunctionsService } from "@slipway/aws-protocol/stepfunctions";
import { SimulatedProcess } from "./simulated-process.ts";

export const SCOPE = { account: "000000000000", region: "us-east-1" };

/** A user's clients, which retry as an SDK does. */
export function clientsOf(world) {
  const user = new SimulatedProcess(world);
  const clientOf = (service, role) => async (name, input) => {
    const headers = { "amz-sdk-invocation-id": world.random.uuid() };
    const client = createClient(service, (request) =>
      world.send(user, role, { ...request, headers: { ...request.headers, ...headers } }),
    );
    for (;;) {
      try {
        return await client(SCOPE, name, input);
      } catch (error) {
        if (error.status !== 503) throw error;
        await world.time.sleep(500);
      }
    }
  };
  return {
    batch: clientOf(batchService, "batch"),
    ecs: clientOf(ecsService, "ecs-runtime"),
    states: clientOf(stepFunctionsService, "workflows"),
  };
}
