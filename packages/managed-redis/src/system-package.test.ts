import { expect, it, onTestFinished, vi } from "vitest";
import { ManagedRedisError } from "./index.ts";
import { installRedis } from "./system-package.ts";
import { aFolder, ownPath, refusal } from "./test-support/harness.ts";

const SUDO = 'shift; if [ "$1" != true ]; then exec "$@"; fi';

/** What `installRedis` says and runs for a user with this id and only these programs. */
async function install(uid, scripts) {
  const path = ownPath(scripts);
  const getuid = vi.spyOn(process, "getuid").mockReturnValue(uid);
  onTestFinished(() => getuid.mockRestore());
  const callsAtNotice = [];
  const obstacle = await installRedis(() => callsAtNotice.push(path.calls()));
  return { obstacle, callsAtNotice, calls: path.calls() };
}

it.each([
  ["apt-get", ["apt-get update", "apt-get install -y redis-server"]],
  ["dnf", ["dnf install -y redis"]],
  ["apk", ["apk add --no-cache redis"]],
])("installs with %s as root, after a notice", async (name, calls) => {
  expect(await install(0, { [name]: "" })).toEqual({ obstacle: undefined, callsAtNotice: [[]], calls });
});

it("goes through sudo without a password", async () => {
  const { calls } = await install(1000, { sudo: SUDO, dnf: "" });
  expect(calls).toEqual(["sudo -n true", "sudo -n dnf install -y redis", "dnf install -y redis"]);
});

it("gives the command if sudo wants a password", async () => {
  expect(await install(1000, { sudo: "exit 1", "apt-get": "" })).toEqual({
    obstacle: "Run: sudo apt-get update && sudo apt-get install -y redis-server",
    callsAtNotice: [],
    calls: ["sudo -n true"],
  });
});

it("uses brew, without sudo, if the system's manager is out of reach", async () => {
  expect((await install(1000, { "apt-get": "", brew: "" })).calls).toEqual(["brew install redis"]);
});

it("falls back on Valkey", async () => {
  const { obstacle, calls } = await install(0, { dnf: '[ "$3" = valkey ]' });
  expect(obstacle).toBeUndefined();
  expect(calls.at(-1)).toBe("dnf install -y valkey");
});

it.each([
  [{}, "No package manager was found."],
  [{ brew: "printf 'no\\nnetwork\\n' >&2; exit 1" }, "brew failed: no network"],
])("says what stood in the way (%#)", async (scripts, obstacle) => {
  expect(await install(0, scripts)).toMatchObject({ obstacle });
});

it("installs nothing on opening a folder, and gives the command", async () => {
  const path = ownPath({ sudo: SUDO, "apt-get": "" });
  const getuid = vi.spyOn(process, "getuid").mockReturnValue(1000);
  onTestFinished(() => getuid.mockRestore());
  const error = await refusal(aFolder("/tmp"));
  expect(error).toBeInstanceOf(ManagedRedisError);
  expect(error.message).toMatch(/^Slipway needs redis-server or valkey-server 6.2 or newer on PATH, or Docker. /);
  expect(error.message).toMatch(/ run: sudo apt-get update && sudo apt-get install -y redis-server$/);
  expect(path.calls()).toEqual([]);
});
