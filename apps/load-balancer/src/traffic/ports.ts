import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import type { Log } from "@slipway/service";

export type Accept = (socket: Socket, port: number) => void;

async function listen(host: string, port: number, accept: (socket: Socket) => void): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, accept);
  await once(server.listen({ host, port }), "listening");
  return server;
}

/** The balancers' ports on one address. */
export class Ports {
  readonly host: string;
  readonly #accept: Accept;
  readonly #log: Log;
  readonly #open = new Map<number, { server: Server; sockets: Set<Socket> }>();
  readonly #problems = new Map<number, string>();

  constructor(host: string, accept: Accept, log: Log) {
    this.host = host;
    this.#accept = accept;
    this.#log = log;
  }

  get problems(): string[] {
    return [...this.#problems.values()];
  }

  problemWith(port: number): string | undefined {
    return this.#problems.get(port);
  }

  async isFree(port: number): Promise<boolean> {
    const server = await listen(this.host, port, (socket) => socket.destroy()).catch(() => undefined);
    if (server) await once(server.close(), "close");
    return server !== undefined;
  }

  /** Opens these and closes any others, with their connections. Calls must not overlap. */
  async keepOpen(wanted: number[]): Promise<void> {
    for (const [port, { server, sockets }] of this.#open) {
      if (wanted.includes(port)) continue;
      server.close();
      for (const socket of sockets) socket.destroy();
      this.#open.delete(port);
    }
    for (const port of this.#problems.keys()) if (!wanted.includes(port)) this.#problems.delete(port);
    for (const port of wanted) if (!this.#open.has(port)) await this.#openPort(port);
  }

  async #openPort(port: number): Promise<void> {
    const sockets = new Set<Socket>();
    try {
      const server = await listen(this.host, port, (socket) => {
        sockets.add(socket);
        socket.on("error", () => {}).on("close", () => sockets.delete(socket));
        this.#accept(socket, port);
      });
      this.#open.set(port, { server: server.on("error", this.#log.failure), sockets });
      this.#problems.delete(port);
    } catch (error) {
      const cause = error instanceof Error && "code" in error ? error.code : error;
      this.#problems.set(port, `Cannot listen on ${this.host}, port ${port}: ${cause}. Slipway keeps trying.`);
    }
  }
}
