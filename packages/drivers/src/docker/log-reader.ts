import { PassThrough, pipeline } from "node:stream";
import { ContainerError, type OutputFrame, type OutputOptions } from "../driver.ts";
import { messageOf, unavailable } from "./connection.ts";
import type { Inspection } from "./container-state.ts";
import type { Engine } from "./engine.ts";
import { LogParser } from "./log-parser.ts";
import { frameTerminalLog } from "./terminal-log.ts";

/** The engine sends a line at a time. Up to this much gathers while the caller is busy, and then the engine waits. */
const BATCH_BYTES = 262_144;
/** Generous: the engine is silent while it skips to `since`. */
const SILENCE_TIMEOUT_MS = 120_000;
/** Podman leaves out frames at exactly `since`, and rounds it. */
const SINCE_MARGIN_NS = 1_000n;
const DOCKER_23_API = 42;

export async function* readLogs(
  engine: Engine,
  { Id: id, Config }: Inspection,
  options: OutputOptions,
): AsyncGenerator<OutputFrame[]> {
  const { sinceNs = 0n, follow, signal } = options;
  const { logDriver, apiMinor } = await engine.facts();
  const since = sinceNs > SINCE_MARGIN_NS && { since: toSeconds(sinceNs - SINCE_MARGIN_NS) };
  const query = { stdout: true, stderr: true, timestamps: true, follow, ...since };
  const opened = await engine.open({ method: "GET", path: `/containers/${id}/logs`, query }, signal);
  if ("status" in opened) {
    // 409: the container is dead or being removed, and its output with it.
    if (opened.status === 404 || opened.status === 409) return;
    throw unavailable(messageOf(opened));
  }

  const parser = new LogParser({ dropsLongLineEnds: logDriver === "local" && apiMinor < DOCKER_23_API });
  // An error reaches the loop below.
  const gathered = pipeline(opened.stream, new PassThrough({ readableHighWaterMark: BATCH_BYTES }), () => undefined);
  const awaitMore = () =>
    follow ? undefined : setTimeout(() => gathered.destroy(new Error("its log stream stalled")), SILENCE_TIMEOUT_MS);
  let silence = awaitMore();
  try {
    for await (const chunk of Config.Tty ? frameTerminalLog(gathered, follow) : gathered) {
      clearTimeout(silence);
      const frames = parser.push(chunk);
      if (frames.length > 0) yield frames;
      if (parser.failure !== undefined || signal.aborted) break;
      silence = awaitMore();
    }
  } catch (error) {
    throw unavailable(error);
  } finally {
    clearTimeout(silence);
    opened.stream.destroy();
  }
  // Not a reason to wait: a record that was spoilt, as by a power cut, stops every later read at the same place.
  if (parser.failure !== undefined) throw new ContainerError(parser.failure);
  if (parser.isMidFrame) throw unavailable("its log stream was cut short");
}

function toSeconds(timeNs: bigint): string {
  return `${timeNs / 1_000_000_000n}.${`${timeNs % 1_000_000_000n}`.padStart(9, "0")}`;
}
