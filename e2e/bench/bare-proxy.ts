// The least that a Node proxy can do, in front of the port that the argument names. With no argument, its target.
import { Agent, createServer, type RequestListener, request as send } from "node:http";
import type { AddressInfo } from "node:net";

const port = Number(process.argv[2]);
const agent = new Agent({ keepAlive: true });
const CHUNK = Buffer.alloc(1 << 20);

const proxy: RequestListener = (request, response) => {
  const { method, url: path, headers } = request;
  request.pipe(
    send({ host: "127.0.0.1", port, agent, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    ),
  );
};

/** `/endless` writes for as long as it is read. */
const target: RequestListener = (request, response) => {
  if (request.url === "/endless") response.on("drain", () => response.write(CHUNK)).write(CHUNK);
  else request.resume().on("end", () => response.end("ok"));
};

const server = createServer(port ? proxy : target).listen(0, "127.0.0.1", () =>
  console.log((server.address() as AddressInfo).port),
);
