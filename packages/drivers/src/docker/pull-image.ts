import { registryAuthFor } from "@slipway/docker-config";
import { z } from "zod";
import { ContainerError, type PullOptions, type PullProgress, RegistryBusyError } from "../driver.ts";
import { messageOf, readBody, readMessages, unavailable } from "./connection.ts";
import { TimeMs } from "./container-state.ts";
import type { Engine } from "./engine.ts";

/** The engine answers only once the registry has. */
const FIRST_ANSWER_TIMEOUT_MS = 300_000;
/** A layer that waits its turn behind other pulls reports nothing meanwhile. */
const SILENCE_TIMEOUT_MS = 600_000;
/** Engines pass on a registry's failure as text alone. */
const BUSY_REGISTRY =
  /toomanyrequests|too many requests|internal server error|bad gateway|service unavailable|gateway time-?out|TLS handshake timeout|connection reset/i;
const NO_SUCH_PLATFORM = /no matching manifest|no image found in (manifest list|image index)/;
/** What AWS runs a task on if its definition does not say. */
const AWS_ARCHITECTURE = "amd64";

/** Newer engines are dropping the plain `error`. */
const Failure = z.union([
  z.object({ errorDetail: z.object({ message: z.string().min(1) }) }).transform((line) => line.errorDetail.message),
  z.object({ error: z.string().min(1) }).transform((line) => line.error),
]);

const LayerNews = z.object({
  id: z.string(),
  status: z.string(),
  progressDetail: z.object({ current: z.number().optional(), total: z.number().optional() }).nullish(),
});

const LocalImage = z.object({
  Id: z.string(),
  RepoDigests: z.array(z.string()).nullish(),
  Metadata: z.object({ LastTagTime: TimeMs.optional() }).nullish(),
});
export type LocalImage = z.infer<typeof LocalImage>;

export const platformOf = (architecture: string) => `linux/${architecture}`;

export async function inspectImage(engine: Engine, image: string): Promise<LocalImage | undefined> {
  const reply = await engine.call({ method: "GET", path: `/images/${encodeURIComponent(image)}/json` });
  // Engines refuse a malformed name in various ways. The pull then says what is wrong with it.
  return reply.status === 200 ? readBody(reply, LocalImage) : undefined;
}

/** An image that was built here has no registry's digest, so its id stands in. */
export async function findImage(engine: Engine, image: string): Promise<{ digest: string } | undefined> {
  const local = await inspectImage(engine, image);
  return local && { digest: local.RepoDigests?.[0]?.split("@")[1] ?? local.Id };
}

/** An abort throws the signal's reason. */
export async function pullImage(
  engine: Engine,
  image: string,
  signal: AbortSignal,
  options: PullOptions,
): Promise<void> {
  try {
    await pullOnce(engine, image, signal, options);
  } catch (error) {
    const lacksNative =
      !options.architecture && error instanceof ContainerError && NO_SUCH_PLATFORM.test(error.message);
    if (!lacksNative || (await engine.facts()).architecture === AWS_ARCHITECTURE) throw error;
    await pullOnce(engine, image, signal, { ...options, architecture: AWS_ARCHITECTURE });
  }
}

async function pullOnce(engine: Engine, image: string, signal: AbortSignal, options: PullOptions): Promise<void> {
  const platform = options.architecture && { platform: platformOf(options.architecture) };
  // With neither a tag nor a digest the engine would pull every tag. A colon before a slash is a registry's port.
  const query = { fromImage: image, ...platform, ...(!/:[^/]*$/.test(image) && { tag: "latest" }) };
  const authconfig = await registryAuthFor(image, options.credentials);
  const layers = new Map<string, PullProgress>();
  try {
    const opened = await engine.open(
      { method: "POST", path: "/images/create", query, authconfig, timeoutMs: FIRST_ANSWER_TIMEOUT_MS },
      signal,
    );
    if ("status" in opened) throw failureOf(messageOf(opened));
    opened.stream.setTimeout(SILENCE_TIMEOUT_MS, () => opened.stream.destroy(new Error("the pull has stalled")));
    for await (const message of readMessages(opened.stream, z.union([Failure, LayerNews]))) {
      if (typeof message === "string") throw failureOf(message);
      options.onProgress?.(addUp(layers, message));
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof ContainerError ? error : unavailable(error);
  }
}

function failureOf(message: string): ContainerError {
  return BUSY_REGISTRY.test(message) ? new RegistryBusyError(message) : new ContainerError(message);
}

function addUp(
  layers: Map<string, PullProgress>,
  { id, status, progressDetail }: z.infer<typeof LayerNews>,
): PullProgress {
  const { current = 0, total = 0 } = progressDetail ?? {};
  const known = layers.get(id);
  if (status === "Downloading") layers.set(id, { currentBytes: current, totalBytes: Math.max(current, total) });
  else if (known && status === "Download complete") known.currentBytes = known.totalBytes;
  const sum = (field: keyof PullProgress) => [...layers.values()].reduce((bytes, layer) => bytes + layer[field], 0);
  return { currentBytes: sum("currentBytes"), totalBytes: sum("totalBytes") };
}
