import { registryAuthFor } from "@slipway/docker-config";
import { z } from "zod";
import { ContainerError, type PullOptions, type PullProgress } from "../driver.ts";
import { readBody, readMessages, unavailable } from "./connection.ts";
import { type Engine, refusedBy } from "./engine.ts";

/** The engine answers only once the registry has. */
const FIRST_ANSWER_TIMEOUT_MS = 300_000;
/** A layer that waits its turn behind other pulls reports nothing meanwhile. */
const SILENCE_TIMEOUT_MS = 600_000;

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

const Image = z.object({ Id: z.string(), RepoDigests: z.array(z.string()).nullish() });

/** An image that was built here has no registry's digest, so its id stands in. */
export async function findImage(engine: Engine, image: string): Promise<{ digest: string } | undefined> {
  const reply = await engine.call({ method: "GET", path: `/images/${encodeURIComponent(image)}/json` });
  // Engines refuse a malformed name in various ways. The pull then says what is wrong with it.
  if (reply.status !== 200) return undefined;
  const { Id, RepoDigests } = readBody(reply, Image);
  return { digest: RepoDigests?.[0]?.split("@")[1] ?? Id };
}

/** An abort throws the signal's reason. */
export async function pullImage(
  engine: Engine,
  image: string,
  signal: AbortSignal,
  options: PullOptions,
): Promise<void> {
  // With neither a tag nor a digest the engine would pull every tag. A colon before a slash is a registry's port.
  const query = { fromImage: image, ...(!/:[^/]*$/.test(image) && { tag: "latest" }) };
  const authconfig = await registryAuthFor(image, options.credentials);
  const layers = new Map<string, PullProgress>();
  try {
    const opened = await engine.open(
      { method: "POST", path: "/images/create", query, authconfig, timeoutMs: FIRST_ANSWER_TIMEOUT_MS },
      signal,
    );
    if ("status" in opened) throw refusedBy(opened);
    opened.stream.setTimeout(SILENCE_TIMEOUT_MS, () => opened.stream.destroy(new Error("the pull has stalled")));
    for await (const message of readMessages(opened.stream, z.union([Failure, LayerNews]))) {
      if (typeof message === "string") throw new ContainerError(message);
      options.onProgress?.(addUp(layers, message));
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof ContainerError ? error : unavailable(error);
  }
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
