import { formatArn, memberOf, parseArn, textMemberOf } from "@slipway/aws-protocol";
import type { PermissionsOf } from "@slipway/service";
import { DEFAULT_BUS } from "./rule.ts";

/** Each entry of PutEvents names a bus of its own. */
export const permissionsOf: PermissionsOf = ({ caller, operation, action, input }) => {
  if (operation !== "PutEvents") return undefined;
  return [memberOf(input, "Entries")].flat().map((entry) => {
    const bus = textMemberOf(entry, "EventBusName") || DEFAULT_BUS;
    const keys = {
      "events:source": textMemberOf(entry, "Source") ?? [],
      "events:detail-type": textMemberOf(entry, "DetailType") ?? [],
    };
    return { action, resource: parseArn(bus) ? bus : formatArn("events", caller.scope, `event-bus/${bus}`), keys };
  });
};
