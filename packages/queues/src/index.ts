export { BullmqTransport } from "./bullmq-transport.ts";
export { Grouper } from "./grouper.ts";
export { type NextLook, QueueWorker } from "./queue-worker.ts";
export { relayTo } from "./relay.ts";
export { Repeater } from "./repeater.ts";
export type { Message, Transport } from "./transport.ts";
export { within } from "./within.ts";
