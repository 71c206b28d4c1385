import { EventEmitter, once } from "node:events";
import type { WebSocket } from "ws";
import { z } from "zod";
import { decodeMessage, encodeMessage, PAYLOAD } from "./agent-message.ts";
import { Channel, type Launcher } from "./channel.ts";
import { fromToken } from "./session-token.ts";

const RESEND_EVERY_MS = 100;
const FIRST_SIZE = { columns: 80, rows: 24 };
const HANDSHAKE = {
  // The plugin chooses features by this.
  AgentVersion: "3.3.0.0",
  RequestedClientActions: [{ ActionType: "SessionType", ActionParameters: { SessionType: "InteractiveCommands" } }],
};

const opening = z.object({ TokenValue: z.string() });
const acknowledgement = z.object({ AcknowledgedMessageSequenceNumber: z.number() });
const size = z.object({ cols: z.number(), rows: z.number() });
const json = (value: object) => Buffer.from(JSON.stringify(value));

/** The agent's side of the Session Manager protocol, which `aws ecs execute-command` speaks through its plugin. */
export async function runAgentSession(socket: WebSocket, sessionId: string, launcher: Launcher): Promise<void> {
  const channel = new Channel(socket);
  const acknowledged = new EventEmitter();
  let sent = 0;
  let received = 0;

  const notify = (type: string, payload: object) =>
    socket.send(encodeMessage({ type, sequence: 0, payloadType: PAYLOAD.none, payload: json(payload) }));

  /** The plugin drops what comes before it is ready, so each message is repeated until it is acknowledged. */
  async function deliver(payloadType: number, payload: Buffer): Promise<void> {
    const sequence = sent++;
    const message = encodeMessage({ type: "output_stream_data", sequence, payloadType, payload });
    const resend = setInterval(() => socket.bufferedAmount === 0 && socket.send(message), RESEND_EVERY_MS);
    socket.send(message);
    await once(acknowledged, String(sequence), { signal: channel.closed }).finally(() => clearInterval(resend));
  }

  function onMessage(data: Buffer): void {
    const { type, id, sequence, payloadType, payload } = decodeMessage(data);
    if (type === "acknowledge") {
      acknowledged.emit(String(acknowledgement.parse(JSON.parse(String(payload))).AcknowledgedMessageSequenceNumber));
    }
    // What is not acknowledged comes again. Pausing the socket instead would hold up acknowledgements too.
    if (type !== "input_stream_data" || sequence > received || channel.isInputFull) return;
    notify("acknowledge", {
      AcknowledgedMessageType: type,
      AcknowledgedMessageId: id,
      AcknowledgedMessageSequenceNumber: sequence,
      IsSequentialMessage: true,
    });
    if (sequence < received) return;
    received++;
    if (payloadType === PAYLOAD.data) channel.write(payload);
    if (payloadType === PAYLOAD.size) {
      const { cols, rows } = size.parse(JSON.parse(String(payload)));
      channel.resize({ columns: cols, rows });
    }
  }

  let farewell = "";
  try {
    const ticket = fromToken(opening.parse(await channel.open(onMessage)).TokenValue);
    await deliver(PAYLOAD.handshakeRequest, json(HANDSHAKE));
    await deliver(PAYLOAD.handshakeComplete, json({ CustomerMessage: "" }));
    const session = await launcher.start(ticket, { command: ticket.command, terminal: FIRST_SIZE, asRoot: true });
    channel.attach(session);
    for await (const { data } of session.output) await deliver(PAYLOAD.data, data);
  } catch (error) {
    if (socket.readyState === socket.OPEN) farewell = launcher.explain(error);
  }
  notify("channel_closed", { SessionId: sessionId, Output: farewell });
  channel.close();
}
