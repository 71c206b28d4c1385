import { type Ec2, refusal } from "@slipway/aws-protocol";
import { readIpv4Block, readIpv6Block } from "./blocks.ts";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork, refuseMembers } from "./in-network.ts";
import type { Network } from "./network.ts";
import { invalidValue, missingParameter, type Of } from "./resources.ts";

const MOST_ROUTES = 500;

type Table = Of<"route-table">;

const subnetsOn = (network: Network, table: Table) =>
  network.all("subnet").filter(({ route }) => route?.tableId === table.id);

function routesOf(network: Network, { vpcId, routes }: Table): Ec2.Route[] {
  const isLost = ({ GatewayId }: Ec2.Route) =>
    GatewayId && network.find("internet-gateway", GatewayId)?.vpcId !== vpcId;
  return [
    {
      DestinationCidrBlock: network.require("vpc", vpcId).cidr,
      GatewayId: "local",
      Origin: "CreateRouteTable",
      State: "active",
    },
    ...routes.map(
      (route): Ec2.Route => ({ ...route, Origin: "CreateRoute", State: isLost(route) ? "blackhole" : "active" }),
    ),
  ];
}

function toWire(network: Network, table: Table): Ec2.RouteTable {
  const associations = [
    ...(table.isMain ? [{ RouteTableAssociationId: table.id.replace("rtb", "rtbassoc"), Main: true }] : []),
    ...subnetsOn(network, table).map(({ id, route }) => ({
      RouteTableAssociationId: route?.associationId,
      SubnetId: id,
      Main: false,
    })),
  ];
  return {
    RouteTableId: table.id,
    VpcId: table.vpcId,
    OwnerId: network.scope.account,
    Associations: associations.map((each) => ({
      ...each,
      RouteTableId: table.id,
      AssociationState: { State: "associated" },
    })),
    Routes: routesOf(network, table),
    PropagatingVgws: [],
    Tags: table.tags,
  };
}

const LISTING: Listing<Ec2.RouteTable> = {
  idOf: (table) => table.RouteTableId,
  tagsOf: (table) => table.Tags,
  filters: {
    "route-table-id": (table) => table.RouteTableId,
    "vpc-id": (table) => table.VpcId,
    "owner-id": (table) => table.OwnerId,
    "association.main": (table) => table.Associations?.map((each) => each.Main),
    "association.route-table-association-id": (table) =>
      table.Associations?.map((each) => each.RouteTableAssociationId),
    "association.subnet-id": (table) => table.Associations?.map((each) => each.SubnetId),
    "route.destination-cidr-block": (table) => table.Routes?.map((route) => route.DestinationCidrBlock),
    "route.nat-gateway-id": (table) => table.Routes?.map((route) => route.NatGatewayId),
    "route.gateway-id": (table) => table.Routes?.map((route) => route.GatewayId),
  },
};

export const createRouteTable = inNetwork<"CreateRouteTable">(({ VpcId, ClientToken, TagSpecifications }, network) => {
  const { id: vpcId } = network.require("vpc", VpcId);
  const table =
    network
      .all("route-table")
      .find((made) => ClientToken && made.clientToken === ClientToken && made.vpcId === vpcId) ??
    network.put({
      ...network.identify("route-table", TagSpecifications),
      vpcId,
      isMain: false,
      clientToken: ClientToken,
      routes: [],
    });
  return { RouteTable: toWire(network, table), ClientToken };
});

export const describeRouteTables = inNetwork<"DescribeRouteTables">((input, network) => {
  const tables = chosen(network, "route-table", input.RouteTableIds).map((table) => toWire(network, table));
  const { found, NextToken } = pageOfMatches(tables, LISTING, input);
  return { RouteTables: found, NextToken };
});

export const deleteRouteTable = inNetwork<"DeleteRouteTable">(({ RouteTableId }, network) => {
  const table = network.require("route-table", RouteTableId);
  if (table.isMain || subnetsOn(network, table).length > 0) {
    throw refusal("DependencyViolation")(`The routeTable '${table.id}' has dependencies and cannot be deleted.`);
  }
  network.delete(table);
  return {};
});

export const associateRouteTable = inNetwork<"AssociateRouteTable">((input, network) => {
  refuseMembers(input, ["GatewayId", "PublicIpv4Pool"]);
  const table = network.require("route-table", input.RouteTableId);
  const subnet = network.require("subnet", input.SubnetId ?? "");
  if (subnet.vpcId !== table.vpcId)
    throw invalidValue(`Route table ${table.id} and subnet ${subnet.id} belong to different networks`);
  const route = subnet.route ?? { associationId: network.newId("rtbassoc"), tableId: table.id };
  if (route.tableId !== table.id) {
    throw refusal("Resource.AlreadyAssociated")(
      `the specified association for route table ${table.id} conflicts with an existing association`,
    );
  }
  network.put({ ...subnet, route });
  return { AssociationId: route.associationId, AssociationState: { State: "associated" } };
});

export const disassociateRouteTable = inNetwork<"DisassociateRouteTable">(({ AssociationId }, network) => {
  const subnet = network.all("subnet").find(({ route }) => route?.associationId === AssociationId);
  if (!subnet) throw refusal("InvalidAssociationID.NotFound")(`The association ID '${AssociationId}' does not exist`);
  network.put({ ...subnet, route: undefined });
  return {};
});

const destinationOf = (route: Ec2.Route) =>
  readIpv4Block(route.DestinationCidrBlock) ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId;

/** Of the targets, only an internet gateway is checked. The ids of the others are taken as given. */
function readRoute(network: Network, table: Table, input: Ec2.CreateRouteRequest): Ec2.Route {
  refuseMembers(input, ["VpcEndpointId"]);
  const {
    RouteTableId: _table,
    DryRun: _dryRun,
    DestinationCidrBlock,
    DestinationIpv6CidrBlock,
    DestinationPrefixListId,
    ...target
  } = input;
  if (!destinationOf(input) || Object.keys(target).length !== 1)
    throw missingParameter("A route needs one destination and one target.");
  if (target.GatewayId && network.require("internet-gateway", target.GatewayId).vpcId !== table.vpcId) {
    throw invalidValue(`route table ${table.id} and network gateway ${target.GatewayId} belong to different networks`);
  }
  return {
    ...target,
    DestinationCidrBlock: readIpv4Block(DestinationCidrBlock),
    DestinationIpv6CidrBlock: readIpv6Block(DestinationIpv6CidrBlock),
    DestinationPrefixListId,
  };
}

function routesBesides({ id, routes }: Table, removed: Ec2.Route): Ec2.Route[] {
  const rest = routes.filter((route) => destinationOf(route) !== destinationOf(removed));
  if (rest.length < routes.length) return rest;
  throw refusal("InvalidRoute.NotFound")(`no route with destination ${destinationOf(removed)} in route table ${id}`);
}

export const createRoute = inNetwork<"CreateRoute">((input, network) => {
  const table = network.require("route-table", input.RouteTableId);
  const route = readRoute(network, table, input);
  if (routesOf(network, table).some((other) => destinationOf(other) === destinationOf(route))) {
    throw refusal("RouteAlreadyExists")(`The route identified by ${destinationOf(route)} already exists.`);
  }
  if (table.routes.length >= MOST_ROUTES)
    throw refusal("RouteLimitExceeded")(`A table has at most ${MOST_ROUTES} routes.`);
  network.put({ ...table, routes: [...table.routes, route] });
  return { Return: true };
});

export const replaceRoute = inNetwork<"ReplaceRoute">(({ LocalTarget, ...input }, network) => {
  refuseMembers({ LocalTarget }, ["LocalTarget"]);
  const table = network.require("route-table", input.RouteTableId);
  network.put({ ...table, routes: [...routesBesides(table, input), readRoute(network, table, input)] });
  return {};
});

export const deleteRoute = inNetwork<"DeleteRoute">((input, network) => {
  const table = network.require("route-table", input.RouteTableId);
  network.put({ ...table, routes: routesBesides(table, input) });
  return {};
});
