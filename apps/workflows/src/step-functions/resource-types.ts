import { formatArn, type Scope } from "@slipway/aws-protocol";
import { s3Service } from "@slipway/aws-protocol/s3";
import { stepFunctionsService } from "@slipway/aws-protocol/stepfunctions";
import {
  allBut,
  anyOf,
  type Fields,
  isFields,
  isPending,
  lowerTags,
  own,
  PENDING,
  readEach,
  resourceFault,
  type Subject as SubjectWith,
  type Tagging,
  tagsFrom,
  takePlain,
  toInput,
  toPlain,
  toShape,
  typesCalling,
  unless,
} from "@slipway/resource-types";
import { parse } from "yaml";
import { unqualified } from "./arns.ts";
import { textOf } from "./s3-text.ts";

const SERVICES = { states: stepFunctionsService, s3: s3Service };
const defineType = typesCalling(SERVICES);
type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;

const arnOf = (kind: string, { scope, name }: { scope: Scope; name: string }) =>
  formatArn("states", scope, `${kind}:${name}`);
const tagsOf = async ({ states }: Subject, resourceArn: string) =>
  tagsFrom((await states("ListTagsForResource", { resourceArn })).tags);

const tagging: Tagging<typeof SERVICES> = {
  form: "list",
  add: ({ states, arn }, tags) => states("TagResource", { resourceArn: arn, tags: lowerTags(tags) }),
  remove: ({ states, arn }, tagKeys) => states("UntagResource", { resourceArn: arn, tagKeys }),
};

function readMachine(properties: Fields) {
  const { Definition, DefinitionS3Location: place, DefinitionSubstitutions, ...others } = properties;
  const [{ DefinitionString, StateMachineType = "STANDARD" }, { StateMachineName: _name, ...rest }] = takePlain(
    { DefinitionString: "text", StateMachineType: "text" },
    others,
  );
  if ([Definition, DefinitionString, place].filter((source) => source !== undefined).length !== 1) {
    throw resourceFault("Specify exactly one of Definition, DefinitionString and DefinitionS3Location.");
  }
  const location = { path: "#/DefinitionS3Location", required: ["Bucket" as const, "Key" as const] };
  return {
    input: toInput(stepFunctionsService, "CreateStateMachine", {
      ...rest,
      Name: "-",
      Definition: "-",
      Type: StateMachineType,
    }),
    text: DefinitionString ?? JSON.stringify(Definition),
    place: place && toPlain({ Bucket: "text", Key: "text", Version: "text" }, place, location),
    substitutions: isFields(DefinitionSubstitutions) ? DefinitionSubstitutions : {},
  };
}

async function requestFor({ s3, name, spec }: Subject<ReturnType<typeof readMachine>>) {
  const { Bucket = "", Key = "", Version: VersionId } = spec.place || {};
  let { text } = spec;
  if (spec.place) {
    const { Body } = await s3("GetObject", { Bucket, Key, VersionId });
    try {
      // YAML takes in JSON too.
      text = JSON.stringify(parse(textOf(Body), { logLevel: "error" }));
    } catch {
      throw resourceFault(`s3://${Bucket}/${Key} is neither JSON nor YAML.`);
    }
  }
  const definition = text.replace(/\$\{([^${}]+)\}/g, (whole, key) => String(own(spec.substitutions, key) ?? whole));
  return { ...spec.input, name, definition };
}

const stateMachine = defineType(readMachine, {
  name: { property: "StateMachineName", mostLength: 80 },
  attributes: ["Arn", "Name", "StateMachineRevisionId"],
  tagging,
  isReplacedBy: anyOf("StateMachineType"),
  async find(subject) {
    const arn = arnOf("stateMachine", subject);
    const found = await unless(
      "StateMachineDoesNotExist",
      subject.states("DescribeStateMachine", { stateMachineArn: arn }),
    );
    const tags = found && (await unless("ResourceNotFound", tagsOf(subject, arn)));
    if (!found || !tags) return undefined;
    const attributes = { Arn: arn, Name: found.name, StateMachineRevisionId: found.revisionId ?? "INITIAL" };
    return { id: arn, arn, attributes, tags, isDeleting: found.status === "DELETING" };
  },
  create: async (subject) =>
    subject.states("CreateStateMachine", { ...(await requestFor(subject)), tags: lowerTags(subject.tags) }),
  async update(subject) {
    const unset = { loggingConfiguration: { level: "OFF" as const }, tracingConfiguration: { enabled: false } };
    return subject.states("UpdateStateMachine", {
      ...unset,
      ...(await requestFor(subject)),
      stateMachineArn: subject.arn,
    });
  },
  delete: ({ states, arn }) => states("DeleteStateMachine", { stateMachineArn: arn }),
});

const activity = defineType((properties) => toInput(stepFunctionsService, "CreateActivity", properties), {
  name: { property: "Name", mostLength: 80 },
  attributes: ["Arn", "Name"],
  tagging,
  isReplacedBy: anyOf("EncryptionConfiguration"),
  async find(subject) {
    const arn = arnOf("activity", subject);
    const tags = await unless("ResourceNotFound", tagsOf(subject, arn));
    return tags && { id: arn, arn, attributes: { Arn: arn, Name: subject.name }, tags };
  },
  create: ({ states, spec, tags }) => states("CreateActivity", { ...spec, tags: lowerTags(tags) }),
  delete: ({ states, arn }) => states("DeleteActivity", { activityArn: arn }),
});

const version = defineType(
  ({ StateMachineRevisionId, ...properties }) =>
    toInput(stepFunctionsService, "PublishStateMachineVersion", {
      ...properties,
      ...(StateMachineRevisionId !== undefined && { RevisionId: StateMachineRevisionId }),
    }),
  {
    attributes: ["Arn"],
    isReplacedBy: allBut(),
    // Publishing a revision again gives the same version, so a lost call needs no finding.
    search: async () => undefined,
    async find({ states, id }) {
      const found =
        id && (await unless("StateMachineDoesNotExist", states("DescribeStateMachine", { stateMachineArn: id })));
      return found ? { id, arn: id, attributes: { Arn: id } } : undefined;
    },
    create: async ({ states, spec }) => (await states("PublishStateMachineVersion", spec)).stateMachineVersionArn,
    delete: ({ states, id }) => states("DeleteStateMachineVersion", { stateMachineVersionArn: id }),
  },
);

/** A gradual deployment moves all the traffic at once. */
function readAlias({ DeploymentPreference: preference, RoutingConfiguration, ...properties }: Fields) {
  const { Description: description = "" } = toPlain({ Name: "text", Description: "text" }, properties);
  const target = isFields(preference) ? preference.StateMachineVersionArn : isPending(preference) ? PENDING : undefined;
  const routes = target ? [{ StateMachineVersionArn: target, Weight: 100 }] : RoutingConfiguration;
  if (routes === undefined) throw resourceFault("Specify either RoutingConfiguration or DeploymentPreference.");
  const routingConfiguration = readEach(
    routes,
    "#/RoutingConfiguration",
    (route) => toShape(stepFunctionsService, "RoutingConfigurationListItem", route, "RoutingConfiguration") ?? [],
  ).flat();
  return { description, routingConfiguration };
}

const alias = defineType(readAlias, {
  name: { property: "Name", mostLength: 80 },
  attributes: ["Arn"],
  isReplacedBy: anyOf(),
  async find({ states, spec, name }) {
    const arn = `${unqualified(spec.routingConfiguration[0]?.stateMachineVersionArn ?? "")}:${name}`;
    const found = await unless(
      ["ResourceNotFound", "InvalidArn"],
      states("DescribeStateMachineAlias", { stateMachineAliasArn: arn }),
    );
    return found && { id: arn, arn, attributes: { Arn: arn } };
  },
  create: ({ states, spec, name }) => states("CreateStateMachineAlias", { ...spec, name }),
  update: ({ states, spec, arn }) => states("UpdateStateMachineAlias", { ...spec, stateMachineAliasArn: arn }),
  delete: ({ states, arn }) => states("DeleteStateMachineAlias", { stateMachineAliasArn: arn }),
});

export const resourceTypes = {
  "AWS::StepFunctions::Activity": activity,
  "AWS::StepFunctions::StateMachine": stateMachine,
  "AWS::StepFunctions::StateMachineAlias": alias,
  "AWS::StepFunctions::StateMachineVersion": version,
};
