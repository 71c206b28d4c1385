import { EC2_NAT_TYPES } from "./nat.ts";
import { EC2_NETWORK_TYPES } from "./network.ts";
import { EC2_SECURITY_GROUP_TYPES } from "./security-groups.ts";

export const resourceTypes = { ...EC2_NAT_TYPES, ...EC2_NETWORK_TYPES, ...EC2_SECURITY_GROUP_TYPES };
