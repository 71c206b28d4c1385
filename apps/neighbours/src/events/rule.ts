import { formatArn, nameFromReference, refusal, type Scope, scopeKey } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import { countListeners, defineCollection, joinKey, type Reader, type Transaction } from "@slipway/store";
import { timerIndexes, timerSchema, timerWakes } from "@slipway/timers";
import { z } from "zod";
import { scopeSchema } from "../scope-schema.ts";
import { tagsSchema } from "../tags.ts";
import { ACTIVE_RULES, SCHEDULE_QUEUE } from "./activity.ts";

export const DEFAULT_BUS = "default";

export const invalid = refusal("ValidationException");
export const notFound = refusal("ResourceNotFoundException");
export const limitExceeded = refusal("LimitExceededException");

const busSchema = z.object({
  scope: scopeSchema,
  name: z.string(),
  settings: eventsService.shape("UpdateEventBusResponse"),
  tags: tagsSchema,
  createdAtMs: z.number().optional(),
  modifiedAtMs: z.number().optional(),
});
export type Bus = z.infer<typeof busSchema>;

export const busArnOf = (scope: Scope, name: string) => formatArn("events", scope, `event-bus/${name}`);
export const busesIn = (scope: Scope) => joinKey("event-buses", scopeKey(scope));

/** The default bus is stored only once something changes it, and is in no index. */
export const buses = defineCollection<Bus>({
  name: "event-bus",
  schema: busSchema,
  idOf: ({ scope, name }) => busArnOf(scope, name),
  indexes: ({ scope, name }) => (name === DEFAULT_BUS ? [] : [{ index: busesIn(scope), order: name }]),
});

/** By name or ARN. */
export async function findBus(reader: Reader, scope: Scope, reference = DEFAULT_BUS): Promise<Bus | undefined> {
  const name = nameFromReference(reference, "events", scope, "event-bus/");
  const stored = name === undefined ? undefined : await reader.get(buses, busArnOf(scope, name));
  return stored ?? (name === DEFAULT_BUS ? { scope, name, settings: {}, tags: [] } : undefined);
}

export async function requireBus(reader: Reader, scope: Scope, reference: string | undefined): Promise<Bus> {
  const bus = await findBus(reader, scope, reference);
  if (!bus) throw notFound(`Event bus ${reference} does not exist.`);
  return bus;
}

const ruleSchema = z.object({
  scope: scopeSchema,
  bus: z.string(),
  name: z.string(),
  state: eventsService.shape("RuleState"),
  pattern: z.string().optional(),
  schedule: z.string().optional(),
  description: z.string().optional(),
  roleArn: z.string().optional(),
  targets: z.array(eventsService.shape("Target")),
  tags: tagsSchema,
  timer: timerSchema.optional(),
});
export type Rule = z.infer<typeof ruleSchema>;

export const ruleArnOf = ({ scope, bus, name }: Pick<Rule, "scope" | "bus" | "name">) =>
  formatArn("events", scope, bus === DEFAULT_BUS ? `rule/${name}` : `rule/${bus}/${name}`);

export const rulesOn = (scope: Scope, bus: string) => joinKey("event-rules", scopeKey(scope), bus);

export const isActive = (rule: Rule | undefined) =>
  rule !== undefined && rule.state !== "DISABLED" && rule.pattern !== undefined && rule.targets.length > 0;

export const isTicking = (rule: Rule) =>
  rule.state !== "DISABLED" && rule.schedule !== undefined && rule.targets.length > 0;

export const rules = defineCollection<Rule>({
  name: "event-rule",
  schema: ruleSchema,
  idOf: ruleArnOf,
  indexes: (rule) => [
    { index: rulesOn(rule.scope, rule.bus), order: rule.name },
    ...(isActive(rule) ? [{ index: ACTIVE_RULES }] : []),
    ...timerIndexes(SCHEDULE_QUEUE, rule),
  ],
  wakes: (rule) => (isTicking(rule) ? timerWakes(SCHEDULE_QUEUE, ruleArnOf(rule), rule) : []),
});

export async function requireRule(
  reader: Reader,
  scope: Scope,
  busReference: string | undefined,
  name: string,
): Promise<Rule> {
  const { name: bus } = await requireBus(reader, scope, busReference);
  const rule = await reader.get(rules, ruleArnOf({ scope, bus, name }));
  if (!rule) throw notFound(`Rule ${name} does not exist on EventBus ${bus}.`);
  return rule;
}

/** Batch and ECS record their changes only while a rule on the default bus could act on them. */
export function saveRule(tx: Transaction, before: Rule | undefined, rule: Rule): Promise<void> {
  const keepsTime = isTicking(rule) && rule.schedule === before?.schedule;
  tx.put(rules, { ...rule, timer: keepsTime ? before?.timer : undefined });
  const change = rule.bus === DEFAULT_BUS ? Number(isActive(rule)) - Number(isActive(before)) : 0;
  return countListeners(tx, scopeKey(rule.scope), change);
}
