import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { run } from "./programs.ts";

const TYPE = "application/vnd.docker";
const digestOf = (bytes: Buffer) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/**
 * A registry on loopback. Each image prints the architecture that it claims, but holds this engine's busybox, so it runs
 * without an emulator.
 */
export async function startTestRegistry() {
  const id = await run("docker", ["create", "busybox"]);
  const files = execFileSync("docker", ["export", id], { maxBuffer: 2 ** 26 });
  await run("docker", ["rm", id]);

  /** By repository and tag or digest. */
  const contents = new Map<string, { mediaType: string; bytes: Buffer }>();
  /** By repository: how many more requests get a 429. */
  const throttles = new Map<string, number>();
  const server = createServer(({ url = "" }, response) => {
    const [, repository = "", reference] = /^\/v2\/(.+)\/(?:manifests|blobs)\/(.+)$/.exec(url) ?? [];
    const content = contents.get(`${repository} ${reference}`);
    const refuse = (status: number, code: string) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ errors: [{ code }] }));
    if (url === "/v2/") return response.end();
    const throttle = throttles.get(repository) ?? 0;
    throttles.set(repository, throttle - 1);
    if (throttle > 0) return refuse(429, "TOOMANYREQUESTS");
    if (!content) return refuse(404, "MANIFEST_UNKNOWN");
    const { mediaType, bytes } = content;
    const headers = {
      "content-type": mediaType,
      "content-length": bytes.length,
      "docker-content-digest": digestOf(bytes),
    };
    return response.writeHead(200, headers).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  /** Gives the image's name. */
  function publish(repository: string, architectures: string[]): string {
    const hold = (type: string, value: Buffer | object, ...tags: string[]) => {
      const mediaType = `${TYPE}.${type}`;
      const bytes = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify({ mediaType, ...value }));
      for (const reference of [digestOf(bytes), ...tags])
        contents.set(`${repository} ${reference}`, { mediaType, bytes });
      return { mediaType, size: bytes.length, digest: digestOf(bytes) };
    };
    const layers = [hold("image.rootfs.diff.tar.gzip", gzipSync(files, { level: 1 }))];
    const manifests = architectures.map((architecture) => {
      const platform = { architecture, os: "linux" };
      const config = hold("container.image.v1+json", {
        ...platform,
        config: { Cmd: ["/bin/echo", architecture], Labels: { unique: randomUUID() } },
        rootfs: { type: "layers", diff_ids: [digestOf(files)] },
      });
      return { ...hold("distribution.manifest.v2+json", { schemaVersion: 2, config, layers }), platform };
    });
    hold("distribution.manifest.list.v2+json", { schemaVersion: 2, manifests }, "latest");
    return `127.0.0.1:${(server.address() as AddressInfo).port}/${repository}`;
  }

  return { publish, throttles, close: () => server.close().closeAllConnections() };
}
