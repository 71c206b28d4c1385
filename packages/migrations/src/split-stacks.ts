// In format 1, a stack's record held its resources, and a second copy of them for a rollback.
import { defineCollection, joinKey, type Store } from "@slipway/store";
import { z } from "zod";

/** The types that format 1 made. It skipped any other, whatever later versions can do with it. */
const MADE =
  /^AWS::(Batch::\w+|ECS::(Cluster|TaskDefinition|Service|CapacityProvider|ClusterCapacityProviderAssociations)|Logs::Log(Group|Stream)|IAM::(Role|(Role|Managed)?Policy|InstanceProfile)|EC2::(VPC|Subnet|SecurityGroup(Ingress|Egress)?|(Internet|Nat)Gateway|VPCGatewayAttachment|Route(Table)?|SubnetRouteTableAssociation|EIP)|SSM::Parameter|SecretsManager::Secret|Events::Rule)$/;

const resourceSchema = z.looseObject({ token: z.string(), logicalId: z.string(), type: z.string() });

const stacks = defineCollection({
  name: "stack",
  schema: z.looseObject({
    id: z.string(),
    resources: z.array(resourceSchema).optional(),
    stable: z.looseObject({ resources: z.array(resourceSchema).optional() }).optional(),
  }),
  idOf: ({ id }) => id,
});

const stackResources = defineCollection({
  name: "stack-resource",
  schema: resourceSchema.extend({ stackId: z.string() }),
  idOf: ({ token }) => token,
  indexes: ({ stackId, logicalId }) => [{ index: joinKey("stack-resources", stackId), order: logicalId }],
});

function standInFor(type: string) {
  if (MADE.test(type)) return undefined;
  return type === "AWS::CDK::Metadata" ? "stored" : "skipped";
}

export async function splitStacks(store: Store): Promise<void> {
  for (const id of await store.idsIn(stacks)) {
    await store.transact(async (tx) => {
      const [stack] = await tx.getMany(stacks, [id]);
      if (!stack?.resources) return;
      const { resources, stable, ...record } = stack;
      for (const resource of resources) {
        const before = stable?.resources?.find(({ token }) => token === resource.token);
        tx.put(stackResources, { ...resource, stackId: id, standIn: standInFor(resource.type), stable: before });
      }
      const kept = stable && { deployment: stable.deployment, outputs: record.outputs };
      tx.put(stacks, { ...record, revision: 0, stable: kept });
    });
  }
}
