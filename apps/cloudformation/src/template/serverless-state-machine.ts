import { type Fields, isFields, type Value } from "@slipway/resource-types";

const policyOf = (statement: Fields) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });

/** SAM's policy templates are not expanded, so a role that it would make denies nothing. */
const roleFor = (service: string) => ({
  AssumeRolePolicyDocument: policyOf({ Action: "sts:AssumeRole", Principal: { Service: `${service}.amazonaws.com` } }),
  Policies: [{ PolicyName: "all", PolicyDocument: policyOf({ Action: "*", Resource: "*" }) }],
});

export const fieldsOf = (value: Value | undefined) => (isFields(value) ? value : {});
const given = (fields: Record<string, Value | undefined>): Fields =>
  Object.fromEntries(Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));

function locationOf(uri: Value | undefined): Value | undefined {
  const [, Bucket, Key] = (typeof uri === "string" && /^s3:\/\/([^/]+)\/(.+)$/.exec(uri)) || [];
  return Bucket && Key ? { Bucket, Key } : uri;
}

/** The resources that SAM makes of an `AWS::Serverless::StateMachine`, by their names. */
export function expandStateMachine(name: string, { Properties, ...resource }: Fields): Fields {
  const { Name, Type, Role, DefinitionUri, Logging, Tracing, Tags, Events, AutoPublishAlias, ...rest } =
    fieldsOf(Properties);
  const part = (type: string, properties: Fields) =>
    given({ Type: type, Condition: resource.Condition, Properties: properties });
  const RoleArn = Role ?? { "Fn::GetAtt": [`${name}Role`, "Arn"] };
  const machine = given({
    StateMachineName: Name,
    StateMachineType: Type,
    RoleArn,
    Definition: rest.Definition,
    DefinitionSubstitutions: rest.DefinitionSubstitutions,
    DefinitionS3Location: locationOf(DefinitionUri),
    LoggingConfiguration: Logging,
    TracingConfiguration: Tracing,
    Tags: Object.entries(fieldsOf(Tags)).map(([Key, Value]) => ({ Key, Value })),
  });
  const triggers = Object.entries(fieldsOf(Events)).flatMap(([event, each]) => {
    const [trigger, role] = [fieldsOf(each), `${name}${event}Role`];
    return [
      [role, part("AWS::IAM::Role", roleFor(trigger.Type === "ScheduleV2" ? "scheduler" : "events"))],
      [name + event, part(...triggerOf(trigger, { Arn: { Ref: name }, RoleArn: { "Fn::GetAtt": [role, "Arn"] } }))],
    ];
  });
  const published = typeof AutoPublishAlias === "string" && {
    [`${name}Version`]: {
      ...part("AWS::StepFunctions::StateMachineVersion", {
        StateMachineArn: { Ref: name },
        StateMachineRevisionId: { "Fn::GetAtt": [name, "StateMachineRevisionId"] },
      }),
      DeletionPolicy: "Retain",
      UpdateReplacePolicy: "Retain",
    },
    [`${name}Alias${AutoPublishAlias}`]: part("AWS::StepFunctions::StateMachineAlias", {
      Name: AutoPublishAlias,
      RoutingConfiguration: [{ StateMachineVersionArn: { Ref: `${name}Version` }, Weight: 100 }],
    }),
  };
  return {
    ...(!Role && { [`${name}Role`]: part("AWS::IAM::Role", roleFor("states")) }),
    [name]: { ...resource, Type: "AWS::StepFunctions::StateMachine", Properties: machine },
    ...published,
    ...Object.fromEntries(triggers),
  };
}

/** Its type and properties. One for an API is of a type that Slipway lacks, and is refused or skipped as any such. */
function triggerOf({ Type, Properties }: Fields, machine: Fields): [string, Fields] {
  const { Input, InputPath, InputTransformer, RetryPolicy, Enabled, ...rest } = fieldsOf(Properties);
  const {
    Name,
    RuleName,
    Description,
    Schedule,
    Pattern,
    EventBusName,
    State = Enabled === false ? "DISABLED" : "ENABLED",
  } = rest;
  const target = given({ ...machine, Input, RetryPolicy });
  if (Type === "ScheduleV2") {
    const {
      ScheduleExpression,
      ScheduleExpressionTimezone,
      StartDate,
      EndDate,
      GroupName,
      FlexibleTimeWindow = { Mode: "OFF" },
    } = rest;
    const timing = { ScheduleExpression, ScheduleExpressionTimezone, StartDate, EndDate, FlexibleTimeWindow };
    return ["AWS::Scheduler::Schedule", given({ Name, GroupName, Description, State, ...timing, Target: target })];
  }
  if (Type !== "Schedule" && Type !== "EventBridgeRule" && Type !== "CloudWatchEvent")
    return ["AWS::Serverless::Api", {}];
  const Targets = [given({ Id: "StepFunctionsTarget", ...target, InputPath, InputTransformer })];
  const rule = {
    Name: Name ?? RuleName,
    Description,
    State,
    EventBusName,
    ScheduleExpression: Schedule,
    EventPattern: Pattern,
  };
  return ["AWS::Events::Rule", given({ ...rule, Targets })];
}
