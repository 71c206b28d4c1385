import { balancers, balancersIn } from "@slipway/balancer-state";
import type { RouteTable } from "@slipway/service";
import type { Context } from "./operations/operation.ts";
import { localCertificate } from "./traffic/certificate.ts";

export const routes: RouteTable<Context> = {
  async "GET /urls"({ scope }, { store, dataPlane }) {
    const all = await store.all(balancers, balancersIn(scope));
    const listeners = all.flatMap(({ name, hostName, listeners }) =>
      listeners.map(({ arn, protocol, port, localPort }) => ({
        loadBalancerName: name,
        listenerArn: arn,
        protocol,
        port,
        url: `${protocol.toLowerCase()}://${hostName}:${localPort}`,
        problem: dataPlane.ports.problemWith(localPort),
      })),
    );
    return { listeners };
  },
  "GET /certificate": async (_call, { store }) => ({ certificate: (await localCertificate(store)).cert }),
};
