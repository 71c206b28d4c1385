import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

const DOCKER = "application/vnd.docker";

const describeBlob = (kind, blob) => ({
  mediaType: `${DOCKER}.${kind}`,
  size: blob.length,
  digest: `sha256:${createHash("sha256").update(blob).digest("hex")}`,
});

/** A registry on loopback with one image of 4 MB, of which it only ever sends half. */
export async function startStallingRegistry() {
  const layer = Buffer.alloc(4e6);
  const layers = [describeBlob("image.rootfs.diff.tar.gzip", layer)];
  const config = JSON.stringify({ os: "linux", rootfs: { type: "layers", diff_ids: [layers[0].digest] } });
  const mediaType = `${DOCKER}.distribution.manifest.v2+json`;
  const manifest = { schemaVersion: 2, mediaType, config: describeBlob("container.image.v1+json", config), layers };

  const server = createServer(({ url }, response) => {
    if (url.endsWith(layers[0].digest)) {
      response.writeHead(200, { "content-length": layer.length });
      // The engine reports progress only as bytes come in.
      let sent = 0;
      const timer = setInterval(() => sent++ < 20 && response.write(layer.subarray(0, 1e5)), 50);
      response.on("close", () => clearInterval(timer));
    } else if (url.includes("/manifests/")) response.setHeader("content-type", mediaType).end(JSON.stringify(manifest));
    else response.end(config);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    image: `127.0.0.1:${server.address().port}/slow`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
