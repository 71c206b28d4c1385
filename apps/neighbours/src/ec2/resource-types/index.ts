import { KINDS } from "../resources.ts";
import { EC2_NAT_TYPES } from "./nat.ts";
import { EC2_NETWORK_TYPES } from "./network.ts";
import { EC2_SECURITY_GROUP_TYPES } from "./security-groups.ts";

/** A template that imports its network names ids that are not here. Nothing in EC2 shapes a task's traffic. */
const madeUpIdCodes = Object.values(KINDS).map(({ notFound }) => notFound);

export const resourceTypes = Object.fromEntries(
  Object.entries({ ...EC2_NAT_TYPES, ...EC2_NETWORK_TYPES, ...EC2_SECURITY_GROUP_TYPES }).map(([name, type]) => [
    name,
    { ...type, madeUpIdCodes },
  ]),
);
