import { own } from "@slipway/resource-types";
import { STRUCTURES, TYPES } from "./generated/specification.ts";
import type { Structure, TypeSpecification } from "./shapes.ts";

/** What each of SAM's types becomes, which is what its `Ref` and attributes come from. */
const SAM_TYPES: Record<string, string> = {
  "AWS::Serverless::Api": "AWS::ApiGateway::RestApi",
  "AWS::Serverless::CapacityProvider": "AWS::Lambda::CapacityProvider",
  "AWS::Serverless::Connector": "AWS::IAM::ManagedPolicy",
  "AWS::Serverless::Function": "AWS::Lambda::Function",
  "AWS::Serverless::GraphQLApi": "AWS::AppSync::GraphQLApi",
  "AWS::Serverless::HttpApi": "AWS::ApiGatewayV2::Api",
  "AWS::Serverless::LayerVersion": "AWS::Lambda::LayerVersion",
  "AWS::Serverless::SimpleTable": "AWS::DynamoDB::Table",
  "AWS::Serverless::WebSocketApi": "AWS::ApiGatewayV2::Api",
};

export const underlyingType = (name: string) => own(SAM_TYPES, name) ?? name;

function parsing<T>(table: Record<string, string>): (name: string) => T | undefined {
  const parsed = new Map<string, T>();
  return (name) => {
    const json = own(table, name);
    if (json && !parsed.has(name)) parsed.set(name, JSON.parse(json));
    return parsed.get(name);
  };
}

const typeEntry = parsing<TypeSpecification>(TYPES);

export const specificationOf = (name: string) => typeEntry(underlyingType(name));
export const structureNamed = parsing<Structure>(STRUCTURES);
