import { expect, it, vi } from "vitest";
import { gatewayGuard } from "./peer-guard.ts";

const answer = (peer) => ({ status: 200, headers: {}, body: JSON.stringify(peer) });
const AWAY = { status: 503, headers: {}, body: "" };
const from = (remoteAddress) => ({ remoteAddress, localAddress: "198.51.100.2" });
const reset = (guard, socket, host = "slipway:4566") =>
  guard({ socket, headers: { host }, url: "/_slipway/reset" }).then(
    () => 200,
    ({ status }) => status,
  );

it.each(["127.0.0.1", "::1", "::ffff:127.0.0.1", "198.51.100.2"])(
  "knows %s for the host by itself",
  async (address) => {
    expect(
      await reset(
        gatewayGuard(async () => AWAY),
        from(address),
      ),
    ).toBe(200);
  },
);

it("takes a call that a virtual machine forwards to loopback for a container's", async () => {
  expect(
    await reset(
      gatewayGuard(async () => AWAY),
      from("127.0.0.1"),
      "host.docker.internal:4566",
    ),
  ).toBe(403);
});

it("asks once for a connection, and again for the next from the same address", async () => {
  const ask = vi.fn(async () => answer({ kind: "stranger" })).mockResolvedValueOnce(answer({ kind: "host" }));
  const guard = gatewayGuard(ask);
  const first = from("::ffff:198.51.100.3");
  expect([await reset(guard, first), await reset(guard, first)]).toEqual([200, 200]);
  expect(await reset(guard, from("198.51.100.3"))).toBe(403);
  expect(ask.mock.calls.map(([{ url }]) => url)).toEqual(Array(2).fill("/_slipway/ecs-runtime/peers/198.51.100.3"));
});

it("serves only the hosts that it knows while the ecs-runtime is away", async () => {
  const guard = gatewayGuard(vi.fn(async () => AWAY).mockResolvedValueOnce(answer({ kind: "host" })));
  await reset(guard, from("198.51.100.3"));
  expect([await reset(guard, from("198.51.100.3")), await reset(guard, from("198.51.100.4"))]).toEqual([200, 503]);
});
