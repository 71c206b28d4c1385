import fc from "fast-check";
import { expect, it } from "vitest";
import { peerRefusal } from "./peer-rules.ts";

const PEERS = {
  host: { kind: "host" },
  task: { kind: "task", taskId: "abc" },
  forwarded: { kind: "task" },
  guest: { kind: "guest" },
  stranger: { kind: "stranger" },
};
const served = (target) => Object.keys(PEERS).filter((name) => !peerRefusal(PEERS[name], target));
const ALL_BUT_STRANGERS = ["host", "task", "forwarded", "guest"];

it.each([
  ["/", ALL_BUT_STRANGERS],
  ["/v1/submitjob", ALL_BUT_STRANGERS],
  ["/bucket/_slipway/100%?next=/_slipway/reset", ALL_BUT_STRANGERS],
  ["/_slipway/health", ALL_BUT_STRANGERS],
  ["/_slipway/ecs-runtime/v4/abc-0/task/stats", ["host", "task", "forwarded"]],
  ["/_slipway/ecs-runtime/v3/abc-1/", ["host", "task", "forwarded"]],
  ["/_slipway/ecs-runtime/api/abc-0/task-protection/v1/state", ["host", "task", "forwarded"]],
  ["/_slipway/ecs-runtime/v4/abcd-0", ["host", "forwarded"]],
  ["/_slipway", ["host"]],
  ["/_slipway/reset", ["host"]],
  ["/_slipway/ecs-runtime/exec?/v4/abc-0", ["host"]],
  ["/_slipway/ecs-runtime/v4/abc-0/../../reset", ["host"]],
  ["/_slipway/ecs-runtime/v4/abc-0/%2e%2e/abcd-0", ["host"]],
  ["/_slipway/health/../reset", ["host"]],
  ["/x/../_slipway/reset", ["host"]],
  ["//_slipway/reset", ["host"]],
  ["http://slipway/_slipway/reset", ["host"]],
])("serves %s to %j", (target, names) => expect(served(target)).toEqual(names));

it("keeps an admin route for the host however it is encoded, and reads any target without failing", () => {
  const encode = (character) => `%${character.charCodeAt(0).toString(16)}`;
  const spellings = [..."_slipway/reset"].map((character) => fc.constantFrom(character, encode(character)));
  fc.assert(
    fc.property(fc.tuple(...spellings), fc.string({ unit: "binary" }), (parts, noise) => {
      expect(served(`/${parts.join("")}${noise}`)).toEqual(["host"]);
      expect(served(`/${noise}`)).not.toContain("stranger");
    }),
    { seed: 1 },
  );
});
