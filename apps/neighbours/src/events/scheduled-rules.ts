import { AwsError, nameFromReference, scopeKey } from "@slipway/aws-protocol";
import type { AppContext, Route } from "@slipway/service";
import { addJournalEntry } from "@slipway/store";
import { send } from "@slipway/targets";
import { readExpression, TimerWorker } from "@slipway/timers";
import { SCHEDULE_QUEUE } from "./activity.ts";
import { asTargetRole, invocationOf } from "./delivery.ts";
import { newDelivery } from "./dispatch.ts";
import { onBus, READY_EVENT, type ReadyEvent } from "./journal-events.ts";
import { DEFAULT_BUS, invalid, isTicking, type Rule, requireRule, ruleArnOf, rules } from "./rule.ts";

/** Unlike Scheduler, a rule has no `at`, and its rate's unit must agree with the number. */
export function isRuleSchedule(expression: string): boolean {
  const kind = readExpression(expression)?.kind;
  return kind === "cron" || (kind === "rate" && expression.startsWith("rate(1 ") !== expression.endsWith("s)"));
}

function scheduledEvent(rule: Rule, timeMs: number): ReadyEvent {
  const ruleArn = ruleArnOf(rule);
  return { source: "aws.events", detailType: "Scheduled Event", resources: [ruleArn], detail: {}, timeMs, ruleArn };
}

/** A tick is an event on the default bus, which its own rule gets whatever the pattern. */
export const createRuleTimers = (context: AppContext) =>
  new TimerWorker(context, {
    queue: SCHEDULE_QUEUE,
    collection: rules,
    timetableOf(rule) {
      const recurrence = isTicking(rule) ? readExpression(rule.schedule ?? "") : undefined;
      return recurrence && { recurrence, waitsFirst: true };
    },
    onTick: (tx, rule, scheduledAtMs) =>
      addJournalEntry(tx, context.store, {
        journal: scopeKey(rule.scope),
        kind: READY_EVENT,
        value: scheduledEvent(rule, scheduledAtMs),
      }),
  });

/** Calls each of a rule's targets now, once, and says what came of it. */
export const fireRule: Route<AppContext> = async ({ scope, param }, { store, gateway }) => {
  const name = nameFromReference(param("name"), "events", scope, "rule/") ?? param("name");
  const rule = await requireRule(store, scope, DEFAULT_BUS, name);
  if (!rule.schedule) throw invalid(`Rule ${name} has no schedule.`);
  if (rule.targets.length === 0) throw invalid(`Rule ${name} has no targets.`);
  const atMs = store.nowMs();
  const entry = { id: store.newId(), journal: scopeKey(scope), order: store.nextOrder(), atMs };
  const event = onBus(entry, scheduledEvent(rule, atMs));
  const fire = async (target: Rule["targets"][number]) => {
    try {
      const delivery = newDelivery(event, rule, target);
      return { arn: target.Arn, started: await send(asTargetRole(delivery, gateway), invocationOf(delivery), atMs) };
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return { arn: target.Arn, started: [], error: error.message };
    }
  };
  return { targets: await Promise.all(rule.targets.map(fire)) };
};
