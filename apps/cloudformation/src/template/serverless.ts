// As much of the SAM transform as a template needs when its functions and APIs are skipped, or when it has none.

import { type Fields, isFields, mapFields } from "@slipway/resource-types";
import { expandStateMachine, fieldsOf } from "./serverless-state-machine.ts";

export const SERVERLESS = "AWS::Serverless-2016-10-31";

const LAMBDA_TRUST = {
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }],
};

export function expandServerless({ Globals: _, ...root }: Fields): Fields {
  const { Resources } = root;
  if (!isFields(Resources)) return root;
  const implied = Object.entries(Resources).flatMap(([name, each]) => Object.entries(impliedBy(name, fieldsOf(each))));
  const written = mapFields(Resources, (each) => (isFields(each) ? rewritten(each) : each));
  const expanded = Object.entries(written).flatMap(([name, each]) =>
    isFields(each) && each.Type === "AWS::Serverless::StateMachine"
      ? Object.entries(expandStateMachine(name, each))
      : [[name, each]],
  );
  return { ...root, Resources: Object.fromEntries([...implied, ...expanded]) };
}

/** An application that names a template, and not an entry of AWS's repository, is a nested stack. */
function rewritten({ Connectors: _, IgnoreGlobals: __, ...resource }: Fields): Fields {
  const { Location, Tags, ...properties } = fieldsOf(resource.Properties);
  if (resource.Type !== "AWS::Serverless::Application" || !Location || fieldsOf(Location).ApplicationId)
    return resource;
  const tags = Object.entries(fieldsOf(Tags)).map(([Key, Value]) => ({ Key, Value }));
  const Properties = { ...properties, TemplateURL: Location, Tags: tags };
  return { ...resource, Type: "AWS::CloudFormation::Stack", Properties };
}

/** The resources that SAM adds for a function, by the names under which a template may refer to them. */
function impliedBy(name: string, { Type, Condition, Properties }: Fields): Fields {
  if (Type !== "AWS::Serverless::Function") return {};
  const { Role, FunctionUrlConfig, Events } = fieldsOf(Properties);
  const events = Object.values(fieldsOf(Events)).map(fieldsOf);
  const needsApi = (kind: string, idKey: string) =>
    events.some((event) => event.Type === kind && !fieldsOf(event.Properties)[idKey]);
  const condition: Fields = Condition ? { Condition } : {};
  const role = { Type: "AWS::IAM::Role", Properties: { AssumeRolePolicyDocument: LAMBDA_TRUST }, ...condition };
  return {
    ...(!Role && { [`${name}Role`]: role }),
    ...(FunctionUrlConfig ? { [`${name}Url`]: { Type: "AWS::Lambda::Url", ...condition } } : {}),
    ...(needsApi("Api", "RestApiId") && { ServerlessRestApi: { Type: "AWS::Serverless::Api" } }),
    ...(needsApi("HttpApi", "ApiId") && { ServerlessHttpApi: { Type: "AWS::Serverless::HttpApi" } }),
  };
}
