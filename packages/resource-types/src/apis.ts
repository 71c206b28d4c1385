import { type AwsService, createClient, type Endpoint, type OperationTable, type Scope } from "@slipway/aws-protocol";

/** Services, by the names under which their clients are wanted. */
export type Services = Record<string, AwsService<object, unknown>>;

type ScopedClient<Operations> =
  Operations extends OperationTable<Operations>
    ? <Name extends keyof Operations & string>(
        name: Name,
        input: Operations[Name]["input"],
      ) => Promise<Operations[Name]["output"]>
    : never;

export type Apis<Wanted extends Services> = {
  [Name in keyof Wanted]: ScopedClient<NonNullable<Wanted[Name]["operationTypes"]>>;
};

/** Clients of the services' public APIs, in one account and region. */
export function apisFor<Wanted extends Services>(services: Wanted, gateway: Endpoint, scope: Scope): Apis<Wanted> {
  const clients = Object.entries(services).map(([name, service]) => [
    name,
    createClient(service, gateway).bind(null, scope),
  ]);
  return Object.fromEntries(clients);
}
