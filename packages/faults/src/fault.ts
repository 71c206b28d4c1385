import { z } from "zod";

const common = {
  /** How many times it strikes. */
  count: z.int().min(1).max(1_000_000).default(1),
  match: z
    .string()
    .max(1024)
    .regex(/^([^*]+\*?|\*)$/, "must be a name, which may end in *")
    .optional(),
};
const message = z.string().min(1).max(1024).optional();

export const faultRequestSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.enum(["spot", "capacity", "placement", "throttle"]), ...common }),
  z.strictObject({ kind: z.literal("pull"), ...common, message }),
  z.strictObject({
    kind: z.literal("error"),
    ...common,
    message,
    // It goes in a header.
    code: z
      .string()
      .regex(/^[A-Za-z][\w.]{0,127}$/, "must be an error's name, such as AccessDeniedException")
      .optional(),
    // Nothing below 400, or the fault would be a success.
    status: z.int().min(400).max(599).optional(),
  }),
]);

export type FaultKind = z.infer<typeof faultRequestSchema>["kind"];

export interface FaultRequest {
  kind: FaultKind;
  count: number;
  match?: string;
  message?: string;
  code?: string;
  status?: number;
}

export interface Fault extends FaultRequest {
  id: string;
  hits: number;
}
