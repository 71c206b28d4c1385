import type { Handler, Sqs } from "@slipway/aws-protocol";
import type { AppContext } from "@slipway/service";
import type { LongPolls } from "./long-polls.ts";
import type { QueueWriter } from "./queue-writer.ts";
import type { Receiver } from "./take-messages.ts";

export interface SqsContext extends AppContext {
  writer: QueueWriter;
  longPolls: LongPolls;
  receiver: Receiver;
}

export type Operation<Name extends keyof Sqs.Operations> = Handler<Sqs.Operations, Name, SqsContext>;
