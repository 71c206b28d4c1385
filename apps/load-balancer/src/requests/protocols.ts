import type { Elb } from "@slipway/aws-protocol";
import { unsupported } from "../errors.ts";

export const carriesHttp = (protocol: Elb.ProtocolEnum) => protocol === "HTTP" || protocol === "HTTPS";
export const isEncrypted = (protocol: Elb.ProtocolEnum) => protocol === "HTTPS" || protocol === "TLS";

export function checkIsBuilt(protocol: Elb.ProtocolEnum): void {
  if (!carriesHttp(protocol) && protocol !== "TCP" && protocol !== "TLS") throw unsupported(`the ${protocol} protocol`);
}
