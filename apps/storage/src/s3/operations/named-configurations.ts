// The settings of which a bucket may have several, each under an id. All are stored only.
import { AwsError } from "@slipway/aws-protocol";
import { invalidArgument, notFound } from "../errors.ts";
import type { CallContext, Operation } from "../operation.ts";
import { type BucketReference, type BucketSettings, changeSettings, requireBucket } from "../records/bucket.ts";

const MOST_OF_A_KIND = 1_000;

type Kind = "analytics" | "intelligentTiering" | "inventory" | "metrics";
type Reference = BucketReference & { Id: string };
type Configuration<Name extends Kind> = NonNullable<BucketSettings[Name]>[number];

function configurationsOf<Name extends Kind>(kind: Name) {
  const listIn = (bucket: BucketSettings): Configuration<Name>[] => bucket[kind] ?? [];
  const others = (bucket: BucketSettings, id: string) => listIn(bucket).filter(({ Id }) => Id !== id);
  function find(bucket: BucketSettings, id: string): Configuration<Name> {
    const found = listIn(bucket).find(({ Id }) => Id === id);
    if (!found) throw notFound("NoSuchConfiguration", "The specified configuration does not exist.");
    return found;
  }
  return {
    list: async (input: BucketReference, { store }: CallContext) => listIn(await requireBucket(store, input)),
    get: async (input: Reference, { store }: CallContext) => find(await requireBucket(store, input), input.Id),
    put: (input: Reference, { store }: CallContext, configuration: Configuration<Name>) =>
      changeSettings(store, input, (bucket) => {
        if (configuration.Id !== input.Id)
          throw invalidArgument("The configuration's Id must be the one in the request.");
        const kept = others(bucket, input.Id);
        if (kept.length < MOST_OF_A_KIND) return { [kind]: [...kept, configuration] };
        throw new AwsError("TooManyConfigurations", `A bucket has at most ${MOST_OF_A_KIND} configurations of a kind.`);
      }),
    delete: (input: Reference, { store }: CallContext) =>
      changeSettings(store, input, (bucket) => ({ [kind]: others(bucket, find(bucket, input.Id).Id) })),
  };
}

const analytics = configurationsOf("analytics");
export const listBucketAnalyticsConfigurations: Operation<"ListBucketAnalyticsConfigurations"> = async (...call) => ({
  AnalyticsConfigurationList: await analytics.list(...call),
  IsTruncated: false,
});
export const getBucketAnalyticsConfiguration: Operation<"GetBucketAnalyticsConfiguration"> = async (...call) => ({
  AnalyticsConfiguration: await analytics.get(...call),
});
export const putBucketAnalyticsConfiguration: Operation<"PutBucketAnalyticsConfiguration"> = (input, context) =>
  analytics.put(input, context, input.AnalyticsConfiguration);
export const deleteBucketAnalyticsConfiguration: Operation<"DeleteBucketAnalyticsConfiguration"> = analytics.delete;

const intelligentTiering = configurationsOf("intelligentTiering");
export const listBucketIntelligentTieringConfigurations: Operation<
  "ListBucketIntelligentTieringConfigurations"
> = async (...call) => ({
  IntelligentTieringConfigurationList: await intelligentTiering.list(...call),
  IsTruncated: false,
});
export const getBucketIntelligentTieringConfiguration: Operation<"GetBucketIntelligentTieringConfiguration"> = async (
  ...call
) => ({
  IntelligentTieringConfiguration: await intelligentTiering.get(...call),
});
export const putBucketIntelligentTieringConfiguration: Operation<"PutBucketIntelligentTieringConfiguration"> = (
  input,
  context,
) => intelligentTiering.put(input, context, input.IntelligentTieringConfiguration);
export const deleteBucketIntelligentTieringConfiguration: Operation<"DeleteBucketIntelligentTieringConfiguration"> =
  intelligentTiering.delete;

const inventory = configurationsOf("inventory");
export const listBucketInventoryConfigurations: Operation<"ListBucketInventoryConfigurations"> = async (...call) => ({
  InventoryConfigurationList: await inventory.list(...call),
  IsTruncated: false,
});
export const getBucketInventoryConfiguration: Operation<"GetBucketInventoryConfiguration"> = async (...call) => ({
  InventoryConfiguration: await inventory.get(...call),
});
export const putBucketInventoryConfiguration: Operation<"PutBucketInventoryConfiguration"> = (input, context) =>
  inventory.put(input, context, input.InventoryConfiguration);
export const deleteBucketInventoryConfiguration: Operation<"DeleteBucketInventoryConfiguration"> = inventory.delete;

const metrics = configurationsOf("metrics");
export const listBucketMetricsConfigurations: Operation<"ListBucketMetricsConfigurations"> = async (...call) => ({
  MetricsConfigurationList: await metrics.list(...call),
  IsTruncated: false,
});
export const getBucketMetricsConfiguration: Operation<"GetBucketMetricsConfiguration"> = async (...call) => ({
  MetricsConfiguration: await metrics.get(...call),
});
export const putBucketMetricsConfiguration: Operation<"PutBucketMetricsConfiguration"> = (input, context) =>
  metrics.put(input, context, input.MetricsConfiguration);
export const deleteBucketMetricsConfiguration: Operation<"DeleteBucketMetricsConfiguration"> = metrics.delete;
