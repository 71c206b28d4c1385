import {
  type AwsService,
  batchService,
  createClient,
  type Endpoint,
  ecsService,
  logsService,
  type OperationTable,
  type Scope,
} from "@slipway/aws-protocol";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import { eventsService } from "@slipway/aws-protocol/events";
import { iamService } from "@slipway/aws-protocol/iam";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import { ssmService } from "@slipway/aws-protocol/ssm";

/** The other services' public APIs, in one account and region. */
export function apisFor(gateway: Endpoint, scope: Scope) {
  function bind<Operations extends OperationTable<Operations>>(
    service: AwsService<Operations, unknown>,
    endpoint = gateway,
  ) {
    const client = createClient(service, endpoint);
    return <Name extends keyof Operations & string>(name: Name, input: Operations[Name]["input"]) =>
      client(scope, name, input);
  }
  return {
    batch: bind(batchService, withTagRoutes(gateway)),
    ec2: bind(ec2Service),
    ecs: bind(ecsService),
    events: bind(eventsService),
    iam: bind(iamService),
    logs: bind(logsService),
    secrets: bind(secretsManagerService),
    ssm: bind(ssmService),
  };
}

/** Batch's calls to tag and untag are the only ones here with members in the URL, and with no body in the answer. */
function withTagRoutes(gateway: Endpoint): Endpoint {
  return async (request) => {
    if (!request.url.endsWith("{resourceArn}")) return gateway(request);
    const { resourceArn, tagKeys }: { resourceArn: string; tagKeys?: string[] } = JSON.parse(request.body.toString());
    const path = request.url.replace("{resourceArn}", encodeURIComponent(resourceArn));
    const query = new URLSearchParams(tagKeys?.map((key): [string, string] => ["tagKeys", key]));
    const response = await gateway(
      tagKeys
        ? { ...request, method: "DELETE", url: `${path}?${query}`, body: Buffer.alloc(0) }
        : { ...request, url: path },
    );
    return response.status === 204 ? { ...response, status: 200 } : response;
  };
}

export type Apis = ReturnType<typeof apisFor>;
