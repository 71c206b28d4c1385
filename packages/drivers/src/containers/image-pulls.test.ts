import { expect, it, onTestFinished, vi } from "vitest";
import { ContainerError, RegistryBusyError, RuntimeUnavailableError } from "../driver.ts";
import { ImagePulls } from "./image-pulls.ts";

function setUp(probe = () => Promise.reject(new RuntimeUnavailableError("away"))) {
  const begun = [];
  const woken = [];
  const pull = (image, signal, options) =>
    new Promise((resolve, reject) => begun.push({ image, signal, ...options, resolve, reject }));
  return { begun, woken, pulls: new ImagePulls({ pull, probe }, (taskId) => woken.push(taskId)) };
}

it("pulls an image once for all who wait, gives each the failure, and tries again for a later task", async () => {
  const { begun, woken, pulls } = setUp();
  expect([pulls.request("a", "image"), pulls.request("b", "image")]).toEqual([undefined, undefined]);
  begun[0].reject(new ContainerError("manifest unknown"));
  await expect.poll(() => woken).toEqual(["a", "b"]);
  expect(pulls.request("b", "image")).toEqual({ message: "manifest unknown", tries: 1 });
  expect(pulls.request("c", "image")).toBeUndefined();
  expect(begun).toHaveLength(2);
});

it("fails no task because the runtime went away", async () => {
  const { begun, woken, pulls } = setUp();
  pulls.request("a", "image");
  begun[0].reject(new RuntimeUnavailableError("away"));
  await expect.poll(() => woken).toEqual(["a"]);
  expect(pulls.request("a", "image")).toBeUndefined();
});

it("gives up on a pull that keeps being cut short while the runtime answers", async () => {
  const { begun, woken, pulls } = setUp(async () => ({}));
  pulls.request("a", "image");
  for (const tries of [1, 2, 3]) {
    await expect.poll(() => begun.length).toBe(tries);
    begun.at(-1).reject(new RuntimeUnavailableError("reset"));
  }
  await expect.poll(() => woken).toEqual(["a"]);
  expect(pulls.request("a", "image")).toEqual({ message: "the pull was cut short 3 times", tries: 3 });
});

it("abandons a pull when the last task that waits for it has stopped", () => {
  const { begun, pulls } = setUp();
  pulls.request("a", "image");
  pulls.request("b", "image");
  pulls.forget("a");
  expect(begun[0].signal.aborted).toBe(false);
  pulls.forget("b");
  expect(begun[0].signal.aborted).toBe(true);
});

it("reports each pull's progress, and keeps pulls with other credentials apart", () => {
  const { begun, pulls } = setUp();
  pulls.request("a", "image");
  pulls.request("b", "image", { credentials: { username: "user", password: "hush" } });
  begun[1].onProgress({ currentBytes: 1, totalBytes: 2 });
  expect(pulls.report()).toEqual([
    { image: "image", taskIds: ["a"], currentBytes: 0, totalBytes: 0 },
    { image: "image", taskIds: ["b"], currentBytes: 1, totalBytes: 2 },
  ]);
});

it("tries a throttled pull five times, ever more slowly", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { begun, pulls } = setUp();
  pulls.request("a", "image");
  const pausesMs = [];
  while (!pulls.request("a", "image")) {
    const beforeMs = Date.now();
    begun.at(-1).reject(new RegistryBusyError("toomanyrequests"));
    await vi.runAllTimersAsync();
    pausesMs.push(Date.now() - beforeMs);
  }
  expect(pausesMs).toEqual([1_100, 2_200, 4_400, 5_000, 0]);
  expect(pulls.request("a", "image")).toEqual({ message: "toomanyrequests", tries: 5 });
});

it("pulls each architecture apart, and again if the image is then absent, but not for ever", async () => {
  const { begun, woken, pulls } = setUp();
  pulls.request("native", "image");
  for (const tries of [1, 2, 3]) {
    expect(pulls.request("a", "image", { architecture: "arm64" })).toBeUndefined();
    expect(begun[tries].architecture).toBe("arm64");
    begun[tries].resolve();
    await expect.poll(() => woken.length).toBe(tries);
  }
  expect(pulls.request("a", "image", { architecture: "arm64" }).message).toMatch(/not for linux\/arm64$/);
});
