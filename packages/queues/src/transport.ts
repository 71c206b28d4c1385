/** "Look at these." The token lets the worker clear their outbox entries afterwards. */
export interface Message {
  ids: string[];
  token: string;
}

/** Carries wake-ups quickly. It may lose, repeat or reorder them: the outbox makes that cost only time. */
export interface Transport {
  send(queue: string, message: Message): void;
  /** `accept` resolves when the receiver has room for more. */
  receive(queue: string, accept: (message: Message) => Promise<void>): { close(): Promise<void> };
  /** Tells every process that listens just now, for requests that wait there. No outbox stands behind it. */
  broadcast(channel: string, id: string): void;
  /** `hear` is given no id when anything may have been missed, as while the connection was down. */
  listen(channel: string, hear: (id?: string) => void): { close(): void };
}
