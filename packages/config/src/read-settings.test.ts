import { resolve } from "node:path";
import { Command } from "commander";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { addSettingFlags, flagOf, readSettings, SETTINGS, SettingsError, variableOf } from "./index.ts";

const read = (args, env = {}, defaults = {}) =>
  readSettings(addSettingFlags(new Command().exitOverride(), []).parse(args, { from: "user" }).opts(), env, defaults);

describe("readSettings", () => {
  it("is safe by default", () => {
    expect(read([])).toMatchObject({
      port: 4566,
      host: "127.0.0.1",
      dataDir: resolve(".slipway"),
      redisUrl: undefined,
      runtime: "docker",
      allowHost: [],
      allowMount: [],
      allowPrivileged: false,
    });
  });

  it("takes a flag over a variable, and a variable over the program's default", () => {
    const [env, defaults] = [{ SLIPWAY_PORT: "2" }, { port: "3" }];
    const ports = [read(["--port", "1"], env, defaults), read([], env, defaults), read([], {}, defaults)];
    expect(ports.map(({ port }) => port)).toEqual([1, 2, 3]);
  });

  it("ignores an empty variable, and space around a value", () => {
    expect(read([], { SLIPWAY_PORT: "", SLIPWAY_RUNTIME: " process\r" })).toMatchObject({
      port: 4566,
      runtime: "process",
    });
  });

  it("collects repeated flags, and splits a variable on commas", () => {
    expect(read(["--allow-mount", "/a,b", "--allow-mount", "c"]).allowMount).toEqual(["/a,b", resolve("c")]);
    expect(read([], { SLIPWAY_ALLOW_HOST: "One.test, two.test," }).allowHost).toEqual(["one.test", "two.test"]);
  });

  it.each([
    ["true", true],
    ["1", true],
    ["false", false],
    ["0", false],
  ])("reads a switch's variable %s as %s", (text, value) => {
    expect(read([], { SLIPWAY_ALLOW_PRIVILEGED: text }).allowPrivileged).toBe(value);
  });

  it.each(["/run/100%/redis.sock", "redis://127.0.0.1", "rediss://user:100%25@[::1]:6380/2"])(
    "takes Redis at %s",
    (url) => {
      expect(read(["--redis-url", url]).redisUrl).toBe(url);
    },
  );

  it.each([
    ["port", "65536"],
    ["port", "-1"],
    ["port", "0x10"],
    ["port", "1.5"],
    ["redisUrl", "localhost:6379"],
    ["redisUrl", "redis://:100%@localhost"],
    ["allowHost", "http://name"],
    ["keepRunning", "maybe"],
    ["onRestart", "retry"],
    ["maxContainers", "0"],
    ["timeScale", "0.5"],
    ["retentionSeconds", "9".repeat(400)],
    ["gatewayUrl", "https://localhost"],
    ["gatewayUrl", "localhost:4568"],
  ])("refuses %s of %s, naming the variable", (name, text) => {
    expect(() => read([], { [variableOf(name)]: text })).toThrow(new RegExp(`^${variableOf(name)} (must|has) .+\\.$`));
  });

  it.each(["host", "dataDir", "allowMount", "allowHost"])("refuses an empty flag for %s", (name) => {
    expect(() => read([flagOf(name), ""])).toThrow(`${flagOf(name)} must be`);
  });

  it("takes any text in any setting, or refuses it in one line", () => {
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.webUrl(), fc.double().map(String));
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(SETTINGS)), text, (name, value) => {
        try {
          return name in readSettings({}, { [variableOf(name)]: value });
        } catch (error) {
          return (
            error instanceof SettingsError && error.message.startsWith(variableOf(name)) && !/\n/.test(error.message)
          );
        }
      }),
      { numRuns: 500 },
    );
  });
});

it("spells a setting as a flag and as a variable", () => {
  expect([flagOf("maxLogMib"), variableOf("maxLogMib")]).toEqual(["--max-log-mib", "SLIPWAY_MAX_LOG_MIB"]);
});
