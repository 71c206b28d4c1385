import { readFileSync } from "node:fs";
import { Redis, type Result } from "ioredis";
import type { Backend, Claim, Commit, RangeBounds } from "./backend.ts";
import { CommandBatcher } from "./command-batcher.ts";
import { toSteps } from "./commit-steps.ts";
import { StoreUnavailableError } from "./errors.ts";
import { RedisClock } from "./redis-clock.ts";

declare module "ioredis" {
  interface RedisCommander<Context> {
    slipwayCommit(receipt: string, id: string, receiptMs: number, steps: string[]): Result<string[], Context>;
    slipwayClaim(outbox: string, dueByMs: number, redeliverAtMs: number, limit: number): Result<string[], Context>;
  }
}

const PREFIX = "slipway:";
const COMMAND_TIMEOUT_MS = 5_000;
const RECONNECT_MS = 100;
/** Far longer than a command can wait to be resent. */
const RECEIPT_MS = 30_000;
const OLDEST_VERSION = "6.2";

const script = (name: string) => readFileSync(new URL(`./lua/${name}.lua`, import.meta.url), "utf8");

export interface RedisBackendOptions {
  /** How long to keep trying at first, which a Redis that is loading its data needs. */
  connectWithinMs?: number;
  /** Called on each failed attempt to reconnect. */
  onDisconnected?: () => void;
  /** Knows what Redis does not say about the disk under it. Each answer is a sentence for the user. */
  storage?: {
    writeObstacle(): string | undefined;
    outageCause(): string | undefined;
  };
}

export class RedisBackend implements Backend {
  private readonly redis: Redis;
  private readonly batcher: CommandBatcher;
  private readonly clock = new RedisClock();
  private storage: RedisBackendOptions["storage"];

  /** `url` is a `redis://` or `rediss://` URL, or the path of a Unix socket. */
  static async connect(url: string, { connectWithinMs = 2_000, onDisconnected, storage }: RedisBackendOptions = {}) {
    const backend = new RedisBackend(url);
    try {
      await backend.becomeReady(connectWithinMs);
    } catch (error) {
      backend.close();
      throw error;
    }
    if (onDisconnected) backend.redis.on("reconnecting", onDisconnected);
    backend.storage = storage;
    return backend;
  }

  private constructor(url: string) {
    this.redis = new Redis(url, {
      // While Redis is away a call fails at once, and one that was in flight is given three reconnections.
      enableOfflineQueue: false,
      maxRetriesPerRequest: 3,
      commandTimeout: COMMAND_TIMEOUT_MS,
      retryStrategy: () => RECONNECT_MS,
      maxLoadingRetryTime: RECONNECT_MS,
      disconnectTimeout: 0,
      protocol: 2,
      scripts: {
        slipwayCommit: { lua: script("commit"), numberOfKeys: 1 },
        slipwayClaim: { lua: script("claim"), numberOfKeys: 1 },
      },
    });
    this.redis.on("error", () => {});
    this.batcher = new CommandBatcher(this.redis);
  }

  private async becomeReady(withinMs: number): Promise<void> {
    const deadline = performance.now() + withinMs;
    await new Promise<void>((resolve, reject) => {
      // A server that accepts and never answers fails through the command timeout.
      const onError = (error: Error) => {
        if (performance.now() < deadline && error.name !== "ReplyError") return;
        reject(new StoreUnavailableError(error.message, { cause: error }));
      };
      const onClose = () => onError(new Error("the connection was closed"));
      this.redis.on("error", onError).on("close", onClose);
      this.redis.once("ready", () => {
        this.redis.off("error", onError).off("close", onClose);
        resolve();
      });
    });
    const version =
      /redis_version:([\d.]+)/.exec(await this.call(() => this.redis.info("server")))?.[1] ?? OLDEST_VERSION;
    if (version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0) {
      throw new StoreUnavailableError(`it is version ${version}, and Slipway needs ${OLDEST_VERSION} or newer`);
    }
    await this.ping();
  }

  /** Fails if Redis does not answer, or could not keep a write. */
  async ping(): Promise<void> {
    this.checkWritable();
    await this.timed(async () => ["", ...(await this.redis.time()).map(String)]);
  }

  /** Settings under which Redis could lose an acknowledged call. Empty too if Redis will not say. */
  async durabilityGaps(): Promise<string[]> {
    const wanted = { appendonly: "yes", appendfsync: "always", "maxmemory-policy": "noeviction" };
    const gaps = Object.entries(wanted).map(async ([name, value]) => {
      const reply = await this.redis.config("GET", name).catch(() => undefined);
      return Array.isArray(reply) && reply[1] !== value ? [`${name} ${value}`] : [];
    });
    return (await Promise.all(gaps)).flat();
  }

  close(): void {
    this.redis.disconnect();
  }

  nowMs(): number {
    return this.clock.nowMs();
  }

  read(keys: string[]): Promise<(string | null)[]> {
    return this.batcher.read(keys.map((key) => PREFIX + key)).catch(this.explain);
  }

  range(key: string, { lower, upper, reverse }: RangeBounds, limit: number): Promise<readonly string[]> {
    const min = lower ? `${lower.inclusive ? "[" : "("}${lower.member}` : "-";
    const max = upper === undefined ? "+" : `(${upper}`;
    return this.query(["range", key, min, max, reverse, limit], () =>
      reverse
        ? this.redis.zrevrangebylex(PREFIX + key, max, min, "LIMIT", 0, limit)
        : this.redis.zrangebylex(PREFIX + key, min, max, "LIMIT", 0, limit),
    );
  }

  async keys(prefix: string): Promise<string[]> {
    const keys = await this.call(() => this.redis.keys(`${PREFIX}${prefix}*`));
    return keys.map((key) => key.slice(PREFIX.length));
  }

  size(key: string): Promise<number> {
    return this.query(["size", key], () => this.redis.zcard(PREFIX + key));
  }

  async counters(key: string): Promise<Map<string, number>> {
    const fields = await this.query(["counters", key], () => this.redis.hgetall(PREFIX + key));
    return new Map(Object.entries(fields).map(([field, value]) => [field, Number(value)]));
  }

  async commit(commit: Commit): Promise<{ failedGuard?: string }> {
    this.checkWritable();
    const { id } = commit;
    const steps = toSteps(commit, PREFIX);
    const [failedKey] = await this.timed(() =>
      this.redis.slipwayCommit(`${PREFIX}receipt:${id}`, id, RECEIPT_MS, steps),
    );
    return failedKey ? { failedGuard: failedKey.slice(PREFIX.length) } : {};
  }

  async claim(key: string, dueByMs: number, redeliverAtMs: number, limit: number): Promise<Claim> {
    this.checkWritable();
    const reply = await this.timed(() => this.redis.slipwayClaim(PREFIX + key, dueByMs, redeliverAtMs, limit));
    const entries: Claim["entries"] = [];
    for (let i = 3; i < reply.length; i += 2) entries.push({ id: reply[i] ?? "", token: reply[i + 1] ?? "" });
    return { entries, nextDueAtMs: reply[0] ? Number(reply[0]) : undefined };
  }

  async erase(kept: string[]): Promise<void> {
    this.checkWritable();
    // BullMQ's messages are harmless, and its workers are using its keys.
    await this.call(() => this.redis.eval(script("erase"), 0, PREFIX, "receipt:", "bull:", ...kept));
  }

  /** Runs a command whose reply holds Redis's time in its second and third places. */
  private async timed(command: () => Promise<string[]>): Promise<string[]> {
    const sentAt = performance.now();
    const reply = await this.call(command);
    this.clock.observe(Number(reply[1]) * 1000 + Number(reply[2]) / 1000, sentAt, performance.now());
    return reply;
  }

  private query<T>(description: unknown[], command: () => Promise<T>): Promise<Readonly<T>> {
    return this.batcher.query(description, command).catch(this.explain);
  }

  private call<T>(command: () => Promise<T>): Promise<T> {
    return this.batcher.send(command).catch(this.explain);
  }

  private checkWritable(): void {
    const obstacle = this.storage?.writeObstacle();
    if (obstacle) throw new StoreUnavailableError(obstacle);
  }

  private readonly explain = (cause: unknown): never => {
    const refused = cause instanceof Error && cause.name === "ReplyError";
    if (refused && !/^(LOADING|BUSY|OOM|MISCONF|READONLY)/.test(cause.message)) throw cause;
    const symptom = refused ? `Redis refused: ${cause.message}` : "Redis is not answering.";
    throw new StoreUnavailableError(this.storage?.outageCause() ?? symptom, { cause });
  };
}
