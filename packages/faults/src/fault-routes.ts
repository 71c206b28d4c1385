import type { RouteTable } from "@slipway/service";
import { faultRequestSchema } from "./fault.ts";
import type { FaultList } from "./fault-list.ts";

/** One service's routes for its faults, which the gateway joins. An answer waits for `afterChange`. */
export function faultRoutes(list: FaultList, afterChange: () => Promise<void>): RouteTable<unknown> {
  async function clear(id?: string) {
    const cleared = list.clear(id);
    if (cleared > 0) await afterChange();
    return { cleared };
  }
  return {
    "GET /faults": async () => ({ faults: list.all }),
    async "POST /faults"({ body }) {
      const fault = list.add(body(faultRequestSchema));
      await afterChange();
      return fault;
    },
    "DELETE /faults": () => clear(),
    "DELETE /faults/:id": ({ param }) => clear(param("id")),
  };
}
