import { bindHandlers } from "@slipway/aws-protocol";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import type { AppContext, Service } from "@slipway/service";
import * as addresses from "./addresses.ts";
import * as compute from "./compute.ts";
import * as dhcp from "./dhcp-options.ts";
import * as endpoints from "./endpoints.ts";
import * as gateways from "./gateways.ts";
import * as nat from "./nat-gateways.ts";
import * as acls from "./network-acls.ts";
import * as routes from "./route-tables.ts";
import * as rules from "./security-group-rules.ts";
import * as groups from "./security-groups.ts";
import * as subnets from "./subnets.ts";
import * as tags from "./tags.ts";
import * as vpcs from "./vpcs.ts";

export const handlers = {
  ...addresses,
  ...compute,
  ...dhcp,
  ...endpoints,
  ...gateways,
  ...acls,
  ...nat,
  ...routes,
  ...rules,
  ...groups,
  ...subnets,
  ...tags,
  ...vpcs,
};
export const createService = (context: AppContext): Service => ({
  handlers: bindHandlers(ec2Service, handlers, context),
});
