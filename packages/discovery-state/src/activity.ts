// Apart from the records, so that start-up can ask whether Cloud Map is needed.
import { type Scope, scopeKey } from "@slipway/aws-protocol";
import { joinKey } from "@slipway/store";

/** Watches the tasks of services that have a registry. Its ids are tasks'. */
export const REGISTRATION_QUEUE = "task-registration";
/** Of every account and region. */
export const ALL_REGISTRIES = "cloud-map-services";

export const privateNamespacesIn = (scope: Scope) => joinKey("private-dns-namespaces", scopeKey(scope));
