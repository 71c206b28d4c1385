import { expect, it } from "vitest";
import { compileCondition, partsOf } from "./conditions.ts";

const request = (url, headers = {}, method = "GET", remoteAddress = "::ffff:10.1.2.3") =>
  partsOf({ url, headers, method, socket: { remoteAddress } });

const path = (...Values) => ({ Field: "path-pattern", PathPatternConfig: { Values } });
const host = (config) => ({ Field: "host-header", HostHeaderConfig: config });
const header = (HttpHeaderName, ...Values) => ({ Field: "http-header", HttpHeaderConfig: { HttpHeaderName, Values } });
const query = (...Values) => ({ Field: "query-string", QueryStringConfig: { Values } });
const source = (...Values) => ({ Field: "source-ip", SourceIpConfig: { Values } });

it.each([
  [path("/api/*"), request("/api/a/b?c=d"), true],
  [path("/api/*"), request("/API/a"), false],
  [path("/api/*"), request("/api"), false],
  [path("/a.?"), request("/a.b"), true],
  [path("/a.?"), request("/axb"), false],
  [path("/admin*"), request("/open/../admin"), true],
  [path("/admin*"), request("http://any/admin"), true],
  [path("/admin*"), request("//host/admin"), false],
  [host({ Values: ["*.example.com"] }), request("/", { host: "A.Example.com:4600" }), true],
  [host({ Values: ["*.example.com"] }), request("/", { host: "example.com" }), false],
  [host({ RegexValues: ["^v\\d+\\."] }), request("/", { host: "v12.example.com" }), true],
  [header("X-Stage", "bet*"), request("/", { "x-stage": "BETA" }), true],
  [header("constructor", "*"), request("/"), false],
  [{ Field: "http-request-method", HttpRequestMethodConfig: { Values: ["PUT"] } }, request("/", {}, "PUT"), true],
  [query({ Key: "v", Value: "1" }), request("/?a=1&V=1"), true],
  [query({ Key: "v", Value: "1" }), request("/?a=1&v=2"), false],
  [query({ Value: "a\\*" }), request("/?any=a*"), true],
  [query({ Value: "a\\*" }), request("/?any=ab"), false],
  [source("10.1.0.0/16"), request("/"), true],
  [source("10.2.0.0/16", "::1/128"), request("/"), false],
])("matches %j against %j: %s", (condition, parts, matches) => {
  expect(compileCondition(condition)(parts)).toBe(matches);
});

it("takes every printable character but a wildcard as itself", () => {
  for (let code = 32; code < 127; code++) {
    const character = String.fromCharCode(code);
    const matches = compileCondition(header("x", `a${character}b`));
    expect(matches(request("/", { x: `a${character}b` }))).toBe(true);
    expect(matches(request("/", { x: "a\u00e9b" }))).toBe("*?".includes(character));
  }
});

it.each([source("10.0.0.0"), source("10.0.0.0/33"), host({ RegexValues: ["("] })])("refuses %j", (condition) => {
  expect(() => compileCondition(condition)).toThrow();
});
