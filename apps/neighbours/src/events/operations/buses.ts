import { type Events, pageOfIndex, refusal, toSeconds } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import type { EventsOperation } from "../../operation.ts";
import { addTags } from "../../tags.ts";
import { type Bus, busArnOf, buses, busesIn, DEFAULT_BUS, findBus, invalid, requireBus, rulesOn } from "../rule.ts";
import { pageRequest } from "./page-request.ts";

function settingsOf({ Description, KmsKeyIdentifier, DeadLetterConfig, LogConfig }: Events.UpdateEventBusRequest) {
  return { Description, KmsKeyIdentifier, DeadLetterConfig, LogConfig };
}

function toWire({ scope, name, settings, createdAtMs, modifiedAtMs }: Bus) {
  return {
    ...settings,
    Name: name,
    Arn: busArnOf(scope, name),
    CreationTime: toSeconds(createdAtMs),
    LastModifiedTime: toSeconds(modifiedAtMs),
  };
}

export const createEventBus: EventsOperation<"CreateEventBus"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { Name: name } = input;
    if (input.EventSourceName) throw eventsService.notBuilt("Slipway does not support partner event sources.");
    if (name.includes("/")) throw invalid("Event bus name must not contain '/'.");
    if (await findBus(tx, scope, name))
      throw refusal("ResourceAlreadyExistsException")(`Event bus ${name} already exists.`);
    const settings = settingsOf(input);
    tx.put(buses, {
      scope,
      name,
      settings,
      tags: addTags([], input.Tags, invalid),
      createdAtMs: tx.nowMs,
      modifiedAtMs: tx.nowMs,
    });
    return { ...settings, EventBusArn: busArnOf(scope, name) };
  });

export const updateEventBus: EventsOperation<"UpdateEventBus"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const bus = await requireBus(tx, scope, input.Name);
    return toWire(tx.put(buses, { ...bus, settings: settingsOf(input), modifiedAtMs: tx.nowMs }));
  });

export const describeEventBus: EventsOperation<"DescribeEventBus"> = async ({ Name }, { store, scope }) =>
  toWire(await requireBus(store, scope, Name));

export const listEventBuses: EventsOperation<"ListEventBuses"> = async (input, { store, scope }) => {
  const { NamePrefix: prefix = "" } = input;
  const page = pageRequest(input);
  const first = !input.NextToken && DEFAULT_BUS.startsWith(prefix) ? [await requireBus(store, scope, DEFAULT_BUS)] : [];
  const limit = Math.max(1, page.limit - first.length);
  const { items, nextToken } = await pageOfIndex(store, buses, busesIn(scope), { ...page, limit, prefix });
  return { EventBuses: [...first, ...items].map(toWire), NextToken: nextToken };
};

export const deleteEventBus: EventsOperation<"DeleteEventBus"> = ({ Name }, { store, scope }) =>
  store.transact(async (tx) => {
    if (Name === DEFAULT_BUS) throw invalid("Cannot delete event bus default.");
    const bus = await findBus(tx, scope, Name);
    if (await tx.guardedSize(rulesOn(scope, Name))) throw invalid(`Cannot delete event bus ${Name}: it has rules.`);
    if (bus) tx.delete(buses, bus);
    return {};
  });
