import { type Duplex, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { ContainerAccess, ExecRequest, ExecSession, TerminalSize } from "../container-access.ts";
import { ContainerError } from "../driver.ts";
import { hasCode } from "../system-errors.ts";
import { AddressOwners } from "./address-owners.ts";
import { readBody } from "./connection.ts";
import { TimeMs } from "./container-state.ts";
import { type Engine, refusedBy } from "./engine.ts";
import type { NetworkPlace } from "./network-request.ts";
import type { OwnContainers } from "./own-containers.ts";
import type { StoreContainers } from "./store-containers.ts";
import { findWhereabouts } from "./whereabouts.ts";

const HEADER_BYTES = 8;
const STDERR = 2;
const EXIT_POLL_MS = 20;

const Facts = z.object({ Name: z.string(), Image: z.string(), Created: TimeMs });
const Exec = z.object({ Id: z.string() });
const ExecState = z.object({ Running: z.boolean(), ExitCode: z.number().nullish() });

export function dockerAccess(
  engine: Engine,
  containers: StoreContainers,
  own: OwnContainers,
  place: NetworkPlace,
): ContainerAccess {
  const owners = new AddressOwners(engine, containers, place);
  return {
    async whereabouts() {
      // Before any container is told where Slipway is, so that none can pass for the host in an outage.
      await owners.readNetworks();
      return findWhereabouts(engine, place.taskNetwork);
    },
    ownerOf: (address) => owners.ownerOf(address),
    withNetworkUp: (work) => own.withNetworkUp(work),
    async describe(id) {
      const facts = await engine.read(`/containers/${id}/json`, Facts);
      return facts && { name: facts.Name.replace(/^\//, ""), imageId: facts.Image, createdAtMs: facts.Created };
    },
    stats: (id) => engine.read(`/containers/${id}/stats`, z.looseObject({}), { stream: false }),
    exec: (id, request) => exec(engine, id, request),
  };
}

async function exec(engine: Engine, id: string, { command, terminal, asRoot }: ExecRequest): Promise<ExecSession> {
  const mode = { Tty: terminal !== undefined, ConsoleSize: terminal && [terminal.rows, terminal.columns] };
  const attach = { AttachStdin: true, AttachStdout: true, AttachStderr: true };
  const body = { ...mode, ...attach, Cmd: command, User: asRoot ? "0" : undefined };
  const created = await engine.call({ method: "POST", path: `/containers/${id}/exec`, body });
  if (created.status >= 300) throw refusedBy(created);
  const path = `/exec/${readBody(created, Exec).Id}`;
  const started = await engine.hijack({ method: "POST", path: `${path}/start`, body: mode });
  if ("status" in started) throw refusedBy(started);
  const { socket } = started;
  socket.on("error", () => {});

  let resized: Promise<unknown> = Promise.resolve();
  // One after another: sent together, an older size could arrive last and stay.
  const resize = async ({ columns, rows }: TerminalSize) => {
    if (!terminal) return;
    const send = () => engine.call({ method: "POST", path: `${path}/resize`, query: { w: columns, h: rows } });
    resized = resized.then(send, send);
    await resized;
  };
  // Engines before API 1.42 do not take a size at the start.
  if (terminal) resize(terminal).catch(() => undefined);
  return {
    hasTerminal: mode.Tty,
    input: inputOf(socket),
    output: readOutput(socket, mode.Tty),
    resize,
    async exitCode() {
      for (; ; await sleep(EXIT_POLL_MS)) {
        const state = await engine.read(`${path}/json`, ExecState);
        if (!state) throw new ContainerError("The container stopped before the command ended.");
        if (!state.Running && typeof state.ExitCode === "number") return state.ExitCode;
      }
    },
    close: () => socket.destroy(),
  };
}

/** Input to a command that has ended is lost, which is no failure. `write` would end the socket and its unread output. */
function inputOf(socket: Duplex): Writable {
  return new Writable({
    write: (data, encoding, done) => (socket.writable ? socket._write(data, encoding, () => done()) : done()),
    final(done) {
      socket.end();
      done();
    },
  });
}

/** If the command left input unread, the engine's last output is followed by a reset. */
async function* readToEnd(socket: Duplex): AsyncGenerator<Buffer> {
  try {
    yield* socket;
  } catch (error) {
    if (!hasCode(error, "ECONNRESET")) throw error;
    const last = socket.read();
    if (last) yield last;
  }
}

/** Without a terminal, each piece has a header with its channel and length. */
async function* readOutput(socket: Duplex, hasTerminal: boolean): ExecSession["output"] {
  let rest = Buffer.alloc(0);
  for await (const data of readToEnd(socket)) {
    if (hasTerminal) {
      yield { channel: "stdout", data };
      continue;
    }
    rest = Buffer.concat([rest, data]);
    while (rest.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + rest.readUInt32BE(4);
      if (rest.length < end) break;
      yield { channel: rest[0] === STDERR ? "stderr" : "stdout", data: rest.subarray(HEADER_BYTES, end) };
      rest = rest.subarray(end);
    }
  }
}
