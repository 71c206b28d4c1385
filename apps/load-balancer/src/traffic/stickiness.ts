import type { IncomingMessage } from "node:http";
import { attributeOf } from "../requests/attributes.ts";
import type { Backend, Pool } from "./backend.ts";
import { chooseShare, type Route } from "./routing.ts";

const GROUP_COOKIE = "AWSALBTG";
const TARGET_COOKIE = "AWSALB";
const APP_COOKIE = "AWSALBAPP-0";

export interface Choice {
  pool?: Pool;
  backend?: Backend;
  /** The cookies that keep the client with this choice. */
  cookiesFor(answer: IncomingMessage): string[];
}

const setCookie = (name: string, value: string, seconds: number) =>
  `${name}=${value}; Expires=${new Date(Date.now() + seconds * 1000).toUTCString()}; Path=/`;

function cookieIn({ headers }: IncomingMessage, name: string): string | undefined {
  const pairs = headers.cookie?.split(";").map((pair) => pair.trim());
  return pairs?.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** Picks a target group and one of its targets, keeping to the client's cookies where stickiness is on. */
export function chooseBackend(route: Route, request: IncomingMessage): Choice {
  const { Enabled: keepsGroup, DurationSeconds = 0 } = route.action.ForwardConfig?.TargetGroupStickinessConfig ?? {};
  const share = chooseShare(route, keepsGroup ? cookieIn(request, GROUP_COOKIE) : undefined);
  if (!share) return { cookiesFor: () => [] };
  const { pool } = share;
  const setting = (key: string) => attributeOf(pool.group, `stickiness.${key}`);
  const kind = attributeOf(pool.group, "stickiness.enabled") === "true" ? setting("type") : undefined;
  const cookieName = kind === "app_cookie" ? APP_COOKIE : TARGET_COOKIE;
  const sent = kind && cookieIn(request, cookieName);
  const backend = pool.choose(sent);

  /** An application begins stickiness by setting its own cookie. */
  function keepsTarget({ headers }: IncomingMessage): boolean {
    if (kind !== "app_cookie") return kind !== undefined;
    const name = setting("app_cookie.cookie_name");
    return Boolean(sent || headers["set-cookie"]?.some((cookie) => name === "*" || cookie.startsWith(`${name}=`)));
  }
  const cookiesFor = (answer: IncomingMessage) => [
    ...(keepsGroup ? [setCookie(GROUP_COOKIE, share.token, DurationSeconds)] : []),
    ...(backend && keepsTarget(answer)
      ? [setCookie(cookieName, backend.token, Number(setting(`${kind}.duration_seconds`)))]
      : []),
  ];
  return { pool, backend, cookiesFor };
}
