import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll } from "vitest";

/** An upstream with just enough of S3, for the Slipway that `slipway` gives and that starts later. Gives its objects. */
export function useObjectStore(slipway) {
  const objects = new Map();
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    if (!request.headers.authorization?.includes("/s3/")) return response.writeHead(403).end();
    if (request.method === "PUT") objects.set(path, await text(request));
    response.end(request.method === "GET" ? objects.get(path) : undefined);
  });
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    slipway().env.SLIPWAY_UPSTREAM = `http://127.0.0.1:${server.address().port}`;
  });
  afterAll(() => void server.close().closeAllConnections());
  return objects;
}

const sdk = createRequire(import.meta.url).resolve("@aws-sdk/client-s3");

/** A command that turns one object into another in capitals, with an SDK that is told nothing of Slipway. */
export const capitalise = (Bucket, from, to) => [
  process.execPath,
  "-e",
  `const s3 = new (require(${JSON.stringify(sdk)}).S3)();
   s3.getObject(${JSON.stringify({ Bucket, Key: from })})
     .then(({ Body }) => Body.transformToString())
     .then((text) => s3.putObject({ ...${JSON.stringify({ Bucket, Key: to })}, Body: text.toUpperCase() }));`,
];
