import { AwsError, type Caller, type Ecs } from "@slipway/aws-protocol";
import { clusters, containerInstanceArnOf } from "@slipway/ecs-state";
import { clusterArnFrom, requireActiveCluster, requireCluster } from "../clusters/find-cluster.ts";
import { attributesOf } from "../clusters/wire-instance.ts";
import { checkCount, invalid } from "../input-checks.ts";
import { pageOf } from "../listing.ts";
import type { Operation, OperationContext } from "../operation.ts";
import { arnInCluster, checkDescribeCount } from "../references.ts";

const MOST_ATTRIBUTES = 10;

function checkAttributes(attributes: Ecs.Attribute[]): void {
  checkCount("attributes", attributes, MOST_ATTRIBUTES);
  for (const { name, value } of attributes) {
    if (!/^[\w./\\-]{1,128}$/.test(name)) throw invalid(`The attribute name '${name}' is not valid.`);
    if (name.startsWith("ecs.")) throw invalid("Attribute names that start with 'ecs.' are reserved.");
    if (value && !/^(?! )[\w.@/\\: -]{1,128}(?<! )$/.test(value))
      throw invalid(`The value of attribute '${name}' is not valid.`);
  }
}

async function changeAttributes(
  { cluster: reference, attributes }: Ecs.PutAttributesRequest,
  { store, scope }: OperationContext & Caller,
  change: "put" | "delete",
) {
  checkDescribeCount(
    "Attributes",
    attributes.map(({ name }) => name),
  );
  checkAttributes(attributes);
  const arn = clusterArnFrom(scope, reference);
  const instanceArn = containerInstanceArnOf(arn);
  const sent = new Map(attributes.map(({ name, value }) => [name, { name, value }]));
  await store.transact(async (tx) => {
    const cluster = await requireActiveCluster(tx, arn);
    if (attributes.some(({ targetId = "" }) => arnInCluster(arn, "container-instance", targetId) !== instanceArn)) {
      throw new AwsError("TargetNotFoundException", "The specified target was not found.");
    }
    const others = (cluster.instanceAttributes ?? []).filter(({ name }) => !sent.has(name));
    const instanceAttributes = change === "put" ? [...others, ...sent.values()] : others;
    if (instanceAttributes.length > MOST_ATTRIBUTES) {
      const message = `A container instance can have at most ${MOST_ATTRIBUTES} custom attributes.`;
      throw new AwsError("AttributeLimitExceededException", message);
    }
    tx.put(clusters, { ...cluster, instanceAttributes });
  });
  return { attributes: attributes.map((attribute) => ({ ...attribute, targetId: instanceArn })) };
}

export const putAttributes: Operation<"PutAttributes"> = (input, context) => changeAttributes(input, context, "put");

export const deleteAttributes: Operation<"DeleteAttributes"> = (input, context) =>
  changeAttributes(input, context, "delete");

export const listAttributes: Operation<"ListAttributes"> = async (input, { store, scope }) => {
  const { attributeName, attributeValue, targetType } = input;
  if (attributeValue && !attributeName) throw invalid("An attributeValue needs an attributeName.");
  const arn = clusterArnFrom(scope, input.cluster);
  const cluster = await store.transact((tx) => requireCluster(tx, arn));
  const found = (cluster.status === "ACTIVE" ? attributesOf(cluster) : [])
    .filter(({ name, value }) => name === (attributeName || name) && value === (attributeValue || value))
    .map((attribute) => ({ ...attribute, targetType, targetId: containerInstanceArnOf(arn) }));
  const { items, nextToken } = pageOf(found, input, ["attributes", arn, attributeName, attributeValue]);
  return { attributes: items, nextToken };
};
