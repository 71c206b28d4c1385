import { z } from "zod";

export const SESSIONS_PATH = "sessions/";

const ticketSchema = z.object({ taskId: z.string(), container: z.string(), command: z.array(z.string()).min(1) });
export type Ticket = z.infer<typeof ticketSchema>;

/** The token is the request itself, so nothing is stored. It guards nothing: whoever reaches the API can get one. */
export const toToken = (ticket: Ticket) => Buffer.from(JSON.stringify(ticket)).toString("base64url");

export const fromToken = (token: string) => ticketSchema.parse(JSON.parse(Buffer.from(token, "base64url").toString()));
