import { parseScopeKey, type Scope, scopeKey } from "@slipway/aws-protocol";

/** It tells the registry the client's account and region. It is no secret, since anyone may ask the API for it. */
export const tokenFor = (scope: Scope) => btoa(`AWS:${btoa(`slipway:${scopeKey(scope)}`)}`);

/** Nothing unless the header holds such a token. */
export function scopeOfLogin(authorization = ""): Scope | undefined {
  const decode = (text = "") => Buffer.from(text, "base64").toString();
  const [, token] = /^Basic (\S+)$/i.exec(authorization) ?? [];
  const [, password] = /^AWS:(.+)$/s.exec(decode(token)) ?? [];
  const [, key] = /^slipway:(\d{12}:[\w-]+)$/.exec(decode(password)) ?? [];
  return key ? parseScopeKey(key) : undefined;
}
