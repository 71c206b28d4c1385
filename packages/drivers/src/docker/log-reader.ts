// Output comes only from plain reads. A follower of Docker's repeats or skips lines when the file rotates, and one of
// Podman's also when it catches up with the writer, so a follower only tells that there is something to read.
import type { IncomingMessage } from "node:http";
import { PassThrough, pipeline } from "node:stream";
import { ContainerError, type OutputFrame, type OutputOptions, type OutputWait } from "../driver.ts";
import { messageOf, unavailable } from "./connection.ts";
import { type Inspection, isLive } from "./container-state.ts";
import type { Engine } from "./engine.ts";
import { LogParser } from "./log-parser.ts";
import { frameTerminalLog } from "./terminal-log.ts";

/** Up to this much gathers while the caller is busy, and then the engine waits. */
const READ_AHEAD_BYTES = 262_144;
/** Generous: the engine is silent while it skips to `since`. */
const SILENCE_TIMEOUT_MS = 120_000;
/** Podman leaves out frames at exactly `since`, and rounds it. */
const SINCE_MARGIN_NS = 1_000n;
/** To find a time the engine decodes the whole log, but it finds the last so many frames at once. */
const TAILS = [32, 256, 2_048, 16_384];
/** How long Podman is given to finish writing a frame. */
const PODMAN_WRITE_MS = 250;
const DOCKER_23_API = 42;
const NS_PER_MS = 1_000_000n;

interface LogQuery {
  follow?: boolean;
  tail?: number;
  since?: string;
}

export async function* readLogs(
  engine: Engine,
  container: Inspection,
  { sinceNs = 0n, signal }: OutputOptions,
): AsyncGenerator<OutputFrame[]> {
  const { product } = await engine.facts();
  // Podman's tail skips what is written meanwhile, and a terminal's cannot be parsed from within a long line.
  const mayTail = product === "Docker" && !container.Config.Tty;
  const hasOlderOutput = sinceNs > BigInt(container.State.StartedAt) * NS_PER_MS;
  for (const tail of mayTail && hasOlderOutput ? TAILS : []) {
    let isLongEnough = false;
    for await (const frames of readFrames(engine, container, { tail }, signal)) {
      isLongEnough ||= frames.some(({ timeNs }) => timeNs < sinceNs);
      if (!isLongEnough) break;
      yield frames;
    }
    if (isLongEnough) return;
  }
  yield* readFrames(engine, container, since(sinceNs - SINCE_MARGIN_NS), signal);
}

export async function awaitLogs(engine: Engine, id: string, { afterNs, signal }: OutputWait): Promise<void> {
  // The last frame is asked for too, since it may have been written after the caller's read.
  const query = { follow: true, tail: 1, ...(afterNs !== undefined && since(afterNs + SINCE_MARGIN_NS)) };
  const stream = await openLogs(engine, `/containers/${id}/logs`, query, signal);
  try {
    for await (const _ of stream ?? []) return;
  } catch (error) {
    throw unavailable(error);
  }
}

async function* readFrames(
  engine: Engine,
  { Id: id, Config, State }: Inspection,
  query: LogQuery,
  signal: AbortSignal,
): AsyncGenerator<OutputFrame[]> {
  const { product, logDriver, apiMinor } = await engine.facts();
  const isPodman = product === "Podman";
  // Podman's own route gives a terminal's output in frames, as it does any other.
  const stream = await openLogs(engine, `${isPodman ? "/libpod" : ""}/containers/${id}/logs`, query, signal);
  if (!stream) return;
  const unsettledFromNs = isPodman && isLive(State.Status) ? unsettledFrom(stream) : undefined;

  const parser = new LogParser({ dropsLongLineEnds: logDriver === "local" && apiMinor < DOCKER_23_API });
  // An error reaches the loop below.
  const gathered = pipeline(stream, new PassThrough({ readableHighWaterMark: READ_AHEAD_BYTES }), () => undefined);
  const awaitMore = () => setTimeout(() => gathered.destroy(new Error("its log stream stalled")), SILENCE_TIMEOUT_MS);
  let silence = awaitMore();
  let unsettled: OutputFrame[] = [];
  try {
    for await (const chunk of Config.Tty && !isPodman ? frameTerminalLog(gathered) : gathered) {
      clearTimeout(silence);
      const frames = unsettled.concat(parser.push(chunk));
      const lastNs = frames.at(-1)?.timeNs ?? 0n;
      const isSettled = unsettledFromNs === undefined || lastNs < unsettledFromNs;
      unsettled = isSettled ? [] : frames.splice(frames.findLastIndex(({ timeNs }) => timeNs !== lastNs) + 1);
      if (frames.length > 0) yield frames;
      if (parser.failure !== undefined || signal.aborted) break;
      silence = awaitMore();
    }
  } catch (error) {
    throw unavailable(error);
  } finally {
    clearTimeout(silence);
    stream.destroy();
  }
  // Not a reason to wait: a record that was spoilt, as by a power cut, stops every later read at the same place.
  if (parser.failure !== undefined) throw new ContainerError(parser.failure);
  if (parser.isMidFrame) throw unavailable("its log stream was cut short");
}

/** Podman gives a half-written line as whole, so a last write this new, by its own clock, is left to a later read. */
function unsettledFrom({ headers }: IncomingMessage): bigint | undefined {
  const nowMs = Date.parse(headers.date ?? "");
  return Number.isNaN(nowMs) ? undefined : BigInt(nowMs - PODMAN_WRITE_MS) * NS_PER_MS;
}

/** Nothing if the container is gone. */
async function openLogs(
  engine: Engine,
  path: string,
  choice: LogQuery,
  signal: AbortSignal,
): Promise<IncomingMessage | undefined> {
  const query = { stdout: true, stderr: true, timestamps: true, ...choice };
  const opened = await engine.open({ method: "GET", path, query }, signal);
  if (!("status" in opened)) return opened.stream;
  // 409: the container is dead or being removed, and its output with it.
  if (opened.status === 404 || opened.status === 409) return undefined;
  throw unavailable(messageOf(opened));
}

function since(timeNs: bigint): LogQuery {
  if (timeNs <= 0n) return {};
  return { since: `${timeNs / 1_000_000_000n}.${`${timeNs % 1_000_000_000n}`.padStart(9, "0")}` };
}
