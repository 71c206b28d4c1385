import { stepFunctionsService } from "@slipway/aws-protocol/stepfunctions";
import { defineCollection, type Store, type Transaction } from "@slipway/store";
import { z } from "zod";
import { EXECUTION_QUEUE } from "../queues.ts";
import { outcomeSchema } from "./execution.ts";

const status = stepFunctionsService.shape("ExecutionStatus");
const aboutCall = { threadId: z.string(), callId: z.string() };
const aboutFanOut = { threadId: z.string(), fanOutId: z.string() };
const ending = { status, outcome: outcomeSchema, lastEventId: z.number().optional() };

/** News for an execution. One about a call or fan-out that its thread no longer waits for is dropped. */
const signalSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("callStarted"), ...aboutCall, workerName: z.string().optional() }),
  z.object({ kind: z.literal("callSubmitted"), ...aboutCall, output: z.string() }),
  z.object({
    kind: z.literal("callEnded"),
    ...aboutCall,
    how: z.enum(["Succeeded", "Failed", "SubmitFailed", "TimedOut"]),
    outcome: outcomeSchema,
  }),
  z.object({ kind: z.literal("childEnded"), ...aboutFanOut, index: z.number(), ...ending }),
  /** The fan-out may have room for more children. */
  z.object({ kind: z.literal("refill"), ...aboutFanOut }),
  z.object({ kind: z.literal("end"), ...ending }),
  z.object({ kind: z.literal("redrive") }),
]);
export type Signal = z.infer<typeof signalSchema>;
export type SignalOf<Kind extends Signal["kind"]> = Extract<Signal, { kind: Kind }>;

export const signalsFor = (executionArn: string) => `execution-signals:${executionArn}`;

/** Only an execution's own look changes its records, so that others never make it start over. They leave these. */
export const signals = defineCollection({
  name: "execution-signal",
  schema: z.object({ id: z.string(), executionArn: z.string(), order: z.string(), signal: signalSchema }),
  idOf: ({ id }) => id,
  indexes: ({ executionArn, order }) => [{ index: signalsFor(executionArn), order }],
  wakes: ({ executionArn }) => [{ queue: EXECUTION_QUEUE, id: executionArn }],
});

export type Stamper = Pick<Store, "newId" | "nextOrder">;

export function postSignal(tx: Transaction, stamper: Stamper, executionArn: string, signal: Signal): void {
  tx.put(signals, { id: stamper.newId(), executionArn, order: stamper.nextOrder(), signal });
}
