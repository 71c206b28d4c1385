import type { Redis } from "ioredis";

type Values = (string | null)[];

/** Reads of records that go as one MGET. */
interface JoinedRead {
  places: Map<string, number>;
  values: Promise<Values>;
}

/** Keeps one reply from holding much more than its largest reader asked for. */
const MOST_JOINED_KEYS = 256;

/**
 * Sends the commands of one turn of the event loop in one write. Redis then syncs its file once for all their commits,
 * and concurrent requests share their reads. Commands of one turn have no order among themselves.
 */
export class CommandBatcher {
  private readonly redis: Redis;
  private readonly queries = new Map<string, Promise<unknown>>();
  private waiting: (() => void)[] = [];
  private openRead: JoinedRead | undefined;

  constructor(redis: Redis) {
    this.redis = redis;
  }

  send<T>(command: () => Promise<T>): Promise<T> {
    if (this.waiting.length === 0) setImmediate(() => this.flush());
    return new Promise((resolve, reject) => this.waiting.push(() => command().then(resolve, reject)));
  }

  /** A command that changes nothing. All who give the same `description` share one answer. */
  query<T>(description: unknown[], command: () => Promise<T>): Promise<Readonly<T>> {
    const name = JSON.stringify(description);
    const answer = this.queries.get(name) ?? this.send(command);
    this.queries.set(name, answer);
    // The same description stands for the same command.
    return answer as Promise<T>;
  }

  async read(keys: string[]): Promise<Values> {
    if (!this.openRead || this.openRead.places.size + keys.length > MOST_JOINED_KEYS) {
      const places = new Map<string, number>();
      this.openRead = { places, values: this.send(() => this.redis.mget([...places.keys()])) };
    }
    const { places, values } = this.openRead;
    const wanted = keys.map((key) => {
      const place = places.get(key) ?? places.size;
      places.set(key, place);
      return place;
    });
    const all = await values;
    return wanted.map((place) => all[place] ?? null);
  }

  private flush(): void {
    const { waiting } = this;
    const { stream } = this.redis;
    this.waiting = [];
    this.openRead = undefined;
    this.queries.clear();
    stream.cork();
    for (const send of waiting) send();
    stream.uncork();
  }
}
