import type { IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";
import type { Elb } from "@slipway/aws-protocol";
import { RE2JS } from "re2js";

/** A request as rules and redirects see it. */
export interface RequestParts {
  method: string;
  /** Without its port. */
  host: string;
  /** With dot segments resolved. */
  path: string;
  query: string;
  headers: IncomingMessage["headers"];
  sourceAddress: string;
}

export type Condition = (request: RequestParts) => boolean;

export const clientAddressOf = ({ remoteAddress = "" }: { remoteAddress?: string }) =>
  remoteAddress.replace(/^::ffff:/, "");

export function partsOf({ method = "", url = "/", headers, socket }: IncomingMessage): RequestParts {
  const { pathname = url, search = "" } = URL.parse(url.startsWith("/") ? `http://host${url}` : url) ?? {};
  const host = (headers.host ?? "").replace(/:\d*$/, "");
  return { method, host, path: pathname, query: search.slice(1), headers, sourceAddress: clientAddressOf(socket) };
}

const WILDCARDS: Record<string, string> = { "*": ".*", "?": "." };

/** A backslash makes a wildcard plain. */
const wildcardSource = (pattern: string) =>
  pattern.replace(/\\[*?]|./gsu, (token) => WILDCARDS[token] ?? RE2JS.quote(token.replace(/^\\(?=.)/, "")));

/** RE2 takes time in step with the text, whatever the pattern. */
function anyOf(config: { Values?: string[]; RegexValues?: string[] } | undefined, flags = RE2JS.CASE_INSENSITIVE) {
  const sources = [
    ...(config?.Values ?? []).map((value) => `^${wildcardSource(value)}$`),
    ...(config?.RegexValues ?? []),
  ];
  const patterns = sources.map((source) => RE2JS.compile(source, flags | RE2JS.DOTALL));
  return (text: string) => patterns.some((pattern) => pattern.matcher(text).find());
}

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

function sourceCondition(blocks: string[]): Condition {
  const list = new BlockList();
  for (const block of blocks) {
    const [, address = "", bits] = /^(.+)\/(\d{1,3})$/.exec(block) ?? [];
    if (!isIP(address)) throw new Error(`'${block}' is not a CIDR block`);
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return ({ sourceAddress }) => list.check(sourceAddress, familyOf(sourceAddress));
}

function queryCondition(pairs: Elb.QueryStringKeyValuePair[]): Condition {
  const tests = pairs.map(({ Key, Value = "" }) => ({
    isKey: anyOf({ Values: [Key || "*"] }),
    isValue: anyOf({ Values: [Value] }),
  }));
  return ({ query }) =>
    [...new URLSearchParams(query)].some(([key, value]) =>
      tests.some(({ isKey, isValue }) => isKey(key) && isValue(value)),
    );
}

/** Throws for a pattern or an address that cannot be read. */
export function compileCondition(condition: Elb.RuleCondition): Condition {
  switch (condition.Field) {
    case "host-header": {
      const matches = anyOf(condition.HostHeaderConfig);
      return ({ host }) => matches(host);
    }
    case "path-pattern": {
      const matches = anyOf(condition.PathPatternConfig, 0);
      return ({ path }) => matches(path);
    }
    case "http-header": {
      const name = condition.HttpHeaderConfig?.HttpHeaderName?.toLowerCase() ?? "";
      const matches = anyOf(condition.HttpHeaderConfig);
      return ({ headers }) => Object.hasOwn(headers, name) && matches(String(headers[name]));
    }
    case "http-request-method":
      return ({ method }) => condition.HttpRequestMethodConfig?.Values?.includes(method) ?? false;
    case "query-string":
      return queryCondition(condition.QueryStringConfig?.Values ?? []);
    default:
      return sourceCondition(condition.SourceIpConfig?.Values ?? []);
  }
}
