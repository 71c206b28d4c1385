import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { foreignRequestReason } from "./request-guard.ts";

const reasonFor = (headers) =>
  foreignRequestReason(headers, ["allowed.test"], ["host.docker.internal", "gateway", "ecs-runtime"]);

describe("Host", () => {
  it.each([
    undefined,
    "localhost:4566",
    "LOCALHOST.",
    "app.localhost",
    "[::1]:4566",
    "192.0.2.1:4566",
    "host.docker.internal:4566",
    "ecs-runtime:4568",
    "Allowed.test:80",
  ])("passes as %s", (host) => {
    expect(reasonFor({ host })).toBeUndefined();
  });

  it.each(["", "not a host", "notlocalhost", "sub.allowed.test", "localhost@foreign.test"])(
    "is refused as '%s'",
    (host) => {
      expect(reasonFor({ host })).toContain(`The host ${host} is not allowed.`);
    },
  );
});

describe("Origin", () => {
  const host = "192.0.2.1:4566";

  it.each(["http://localhost:3000", "http://127.0.0.2", "http://[::1]", "https://allowed.test", `http://${host}`])(
    "passes as %s",
    (origin) => {
      expect(reasonFor({ host, origin })).toBeUndefined();
    },
  );

  it.each(["", "null", "file://", "http://192.0.2.2:4566", "http://192.0.2.1:8080", "http://gateway"])(
    "is refused as '%s'",
    (origin) => {
      expect(reasonFor({ host, origin })).toContain(`The origin ${origin} is not allowed.`);
    },
  );
});

it("refuses any foreign name, whatever trusted name it begins with", () => {
  const prefix = fc.constantFrom("", "localhost.", "127.0.0.1.", "allowed.test.", "gateway.");
  fc.assert(
    fc.property(prefix, fc.domain(), (start, domain) => {
      const name = `${start}${domain}.example`;
      expect(reasonFor({ host: name, origin: `http://${name}` })).toBeDefined();
      expect(reasonFor({ host: "localhost", origin: `http://${name}` })).toBeDefined();
    }),
  );
});
