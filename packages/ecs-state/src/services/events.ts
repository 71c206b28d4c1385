import { lastArnSegment } from "@slipway/aws-protocol";
import type { Moment, Service } from "./service.ts";

const MOST_EVENTS = 100;

/** `text` follows the service's name, as in AWS's messages. */
export function addEvent(
  service: Service,
  text: string,
  { nowMs, newId }: Moment,
  action?: Service["events"][number]["action"],
): Service {
  const event = {
    id: newId(),
    createdAtMs: nowMs,
    message: `(service ${lastArnSegment(service.arn)}) ${text}`,
    action,
  };
  return { ...service, events: [event, ...service.events].slice(0, MOST_EVENTS) };
}

/** For a state that lasts, and is seen again at each look. */
export function addEventOnce(service: Service, text: string, moment: Moment): Service {
  return service.events[0]?.message.endsWith(text) ? service : addEvent(service, text, moment);
}
