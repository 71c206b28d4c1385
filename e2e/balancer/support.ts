import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { admin } from "../cli/support.ts";
import { connect, uniqueName } from "../support/clients.ts";
import { eventually } from "../support/services.ts";

const clients = new Map();

/** A restarted Slipway has another port. */
export function elbOf(slipway) {
  if (!clients.has(slipway.url)) clients.set(slipway.url, connect(ElasticLoadBalancingV2, slipway));
  return clients.get(slipway.url);
}

export const forwardTo = ({ arn }) => [{ Type: "forward", TargetGroupArn: arn }];
export const answering = (MessageBody) => [
  { Type: "fixed-response", FixedResponseConfig: { StatusCode: "200", ContentType: "text/plain", MessageBody } },
];
export const onPath = (pattern) => [{ Field: "path-pattern", Values: [pattern] }];

/** Calls a listener as curl does, which takes its name for loopback. */
export function open(url, { body, ...options } = {}) {
  const { protocol, hostname, host, port, pathname, search } = new URL(url);
  const request = (protocol === "https:" ? httpsRequest : httpRequest)({
    ...{ host: "127.0.0.1", port, servername: hostname, path: pathname + search, agent: false },
    ...options,
    headers: { host, ...options.headers },
  });
  if (body !== null) request.end(body);
  return request;
}

export async function visit(url, options) {
  const [response] = await once(open(url, options), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export async function createGroup(slipway, request = {}) {
  const usual = { Name: uniqueName("group"), Protocol: "HTTP", Port: 80, VpcId: "vpc-1", TargetType: "ip" };
  const [{ TargetGroupArn: arn }] = (await elbOf(slipway).createTargetGroup({ ...usual, ...request })).TargetGroups;
  const health = async () =>
    (await elbOf(slipway).describeTargetHealth({ TargetGroupArn: arn })).TargetHealthDescriptions.map(
      ({ TargetHealth }) => TargetHealth,
    );
  const naming = (servers) => ({
    TargetGroupArn: arn,
    Targets: servers.map(({ port }) => ({ Id: "127.0.0.1", Port: port })),
  });
  return {
    arn,
    health,
    /** Until its targets are in these states. */
    reaches: (...states) =>
      eventually(
        health,
        states.map((State) => ({ State })),
      ),
    register: (...servers) => elbOf(slipway).registerTargets(naming(servers)),
    deregister: (...servers) => elbOf(slipway).deregisterTargets(naming(servers)),
    set: (attributes) =>
      elbOf(slipway).modifyTargetGroupAttributes({ TargetGroupArn: arn, Attributes: listed(attributes) }),
  };
}

export const listed = (attributes) => Object.entries(attributes).map(([Key, value]) => ({ Key, Value: String(value) }));

export async function createBalancer(slipway, request = {}) {
  const usual = { Name: uniqueName("balancer"), Subnets: ["subnet-1", "subnet-2"] };
  const [created] = (await elbOf(slipway).createLoadBalancer({ ...usual, ...request })).LoadBalancers;
  const { LoadBalancerArn } = created;
  return {
    ...created,
    url: `http://${created.DNSName}`,
    async listen(DefaultActions, settings = {}) {
      const sent = { LoadBalancerArn, Protocol: "HTTP", Port: 80, DefaultActions, ...settings };
      const [{ ListenerArn }] = (await elbOf(slipway).createListener(sent)).Listeners;
      const { url } = (await admin(slipway, "GET", "load-balancer/urls")).listeners.find(
        ({ listenerArn }) => listenerArn === ListenerArn,
      );
      const addRule = async (Priority, Conditions, Actions) =>
        (await elbOf(slipway).createRule({ ListenerArn, Priority, Conditions, Actions })).Rules[0].RuleArn;
      return { arn: ListenerArn, url, addRule };
    },
  };
}

/** Starts a server for as long as the test lasts. */
export async function listening(server, { onTestFinished }) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections?.());
  return Object.assign(server, { port: server.address().port });
}

/** An HTTP target that passes its checks while its `checkStatus` is 200. */
export function startTarget(test, handle) {
  const server = createServer((request, response) => {
    if (request.headers["user-agent"] === "ELB-HealthChecker/2.0") response.writeHead(server.checkStatus ?? 200).end();
    else if (typeof handle === "string") response.end(handle);
    else handle(request, response);
  });
  return listening(server, test);
}

/** Keeps requests in flight until it is ended, and then gives each distinct outcome in the order first seen. */
export function constantTraffic(url, clients = 3) {
  const outcomes = new Set();
  let isOn = true;
  const loops = Array.from({ length: clients }, async () => {
    while (isOn) outcomes.add(await visit(url).then(({ status, body }) => `${status} ${body.trim()}`, String));
  });
  return {
    outcomes,
    async end() {
      isOn = false;
      await Promise.all(loops);
      return [...outcomes];
    },
  };
}
