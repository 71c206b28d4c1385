import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { AwsError } from "@slipway/aws-protocol";
import { BALANCER_DOMAIN, type Settings } from "@slipway/config";

/** Throws an `AwsError` for a request that must not be served. */
export type RequestGuard = (request: IncomingMessage) => Promise<void>;

/** Keeps foreign web pages out. */
export function webPageGuard({ allowHost, host, balancerPorts }: Settings, apps: { name: string }[]): RequestGuard {
  const composeNames = ["gateway", ...apps.map(({ name }) => name)].flatMap((name) => [
    name,
    `${name}.slipway.internal`,
  ]);
  const ownNames = [host.toLowerCase(), "host.docker.internal", "slipway", ...composeNames];
  return async ({ headers }) => {
    // The console's own calls pass, whatever port it is served on.
    const foreignOrigin = headers.origin === `http://${headers.host}` ? undefined : headers.origin;
    const reason =
      foreignRequestReason(headers, allowHost, ownNames) ?? balancedPageReason(foreignOrigin, balancerPorts);
    if (reason) throw new AwsError("AccessDeniedException", reason, { status: 403 });
  };
}

/** A page that came through a load balancer is a task's, though its origin is on loopback. */
function balancedPageReason(origin: string | undefined, { first, last }: Settings["balancerPorts"]) {
  const url = origin === undefined ? null : URL.parse(origin);
  const port = Number(url?.port);
  const isBalanced =
    (port >= first && port <= last) || url?.hostname.replace(/\.$/, "").endsWith(`.${BALANCER_DOMAIN}`);
  return isBalanced
    ? `The origin ${origin} is not allowed, since it may be a load balancer's. See --balancer-ports.`
    : undefined;
}

/** Spares parsing a URL for nearly every call. */
const USUAL_HOST = /^(127\.0\.0\.1|localhost):\d+$/;

function hostnameOf(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$|\.$/g, "") : undefined;
}

function isLoopback(name: string): boolean {
  return (
    name === "localhost" ||
    name.endsWith(".localhost") ||
    name === "::1" ||
    (isIP(name) === 4 && name.startsWith("127."))
  );
}

/**
 * Why a request may have come from a foreign web page, if it may. `Host` stops DNS rebinding, so any address passes.
 * `Origin` stops cross-site requests, and any site can be served from an address, so there only our own does.
 */
export function foreignRequestReason(
  headers: { host?: string; origin?: string },
  allowed: string[],
  ownNames: string[],
): string | undefined {
  if (headers.origin === undefined && USUAL_HOST.test(headers.host ?? "")) return undefined;
  const host = headers.host === undefined ? undefined : hostnameOf(`http://${headers.host}`);
  const trusted = (name: string) => isLoopback(name) || allowed.includes(name);
  if (headers.host !== undefined && !(host && (trusted(host) || isIP(host) || ownNames.includes(host)))) {
    return `The host ${headers.host} is not allowed. To allow a name, start Slipway with --allow-host NAME.`;
  }
  if (headers.origin === undefined) return undefined;
  const origin = hostnameOf(headers.origin);
  if (origin && (trusted(origin) || headers.origin === `http://${headers.host}`)) return undefined;
  return `The origin ${headers.origin} is not allowed. To allow a name, start Slipway with --allow-host NAME.`;
}
