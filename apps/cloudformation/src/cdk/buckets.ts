import type { S3 } from "@slipway/aws-protocol";
import { s3Service } from "@slipway/aws-protocol/s3";
import { IN_PROGRESS, isTrue, type Subject, tagsFrom, toPlain, toShape, unless } from "@slipway/resource-types";
import { customResource } from "./custom-resource.ts";

const SERVICES = { s3: s3Service };

/** Empties a bucket before its stack deletes it. */
export const autoDeleteObjects = customResource(
  SERVICES,
  (properties) => toPlain({ BucketName: "text" }, properties, { required: ["BucketName"] }),
  {
    replacedBy: ["BucketName"],
    async delete({ s3, spec: { BucketName: Bucket = "" } }) {
      // An update that turns this off takes the tag away first, and the bucket then keeps its objects.
      const tagging = await unless(["NoSuchBucket", "NoSuchTagSet"], s3("GetBucketTagging", { Bucket }));
      if (tagsFrom(tagging?.TagSet)["aws-cdk:auto-delete-objects"] !== "true") return undefined;
      const { Versions = [], DeleteMarkers = [], IsTruncated } = await s3("ListObjectVersions", { Bucket });
      const Objects = [...Versions, ...DeleteMarkers].map(({ Key = "", VersionId }) => ({ Key, VersionId }));
      if (Objects.length === 0) return undefined;
      const { Errors = [] } = await s3("DeleteObjects", { Bucket, Delete: { Objects, Quiet: true } });
      return IsTruncated && Errors.length === 0 ? IN_PROGRESS : undefined;
    },
  },
);

/** On a bucket that the app only imports, it leaves alone the notifications that are not its own. */
export const bucketNotifications = customResource(
  SERVICES,
  ({ NotificationConfiguration: given, Managed = true, ...rest }) => ({
    ...toPlain({ BucketName: "text", SkipDestinationValidation: "boolean" }, rest, { required: ["BucketName"] }),
    wanted: toShape(s3Service, "NotificationConfiguration", given, "NotificationConfiguration") ?? {},
    isManaged: isTrue(Managed),
  }),
  {
    replacedBy: ["BucketName"],
    apply: (subject) => setNotifications(subject, subject.spec.wanted),
    delete: (subject) => unless("NoSuchBucket", setNotifications(subject, {})),
  },
);

async function setNotifications(
  {
    s3,
    token,
    spec,
  }: Subject<{ BucketName?: string; SkipDestinationValidation?: boolean; isManaged: boolean }, typeof SERVICES>,
  wanted: S3.NotificationConfiguration,
): Promise<void> {
  const { BucketName: Bucket = "", SkipDestinationValidation, isManaged } = spec;
  const existing = isManaged ? {} : await s3("GetBucketNotificationConfiguration", { Bucket });
  const QueueConfigurations = [
    ...(existing.QueueConfigurations ?? []).filter(({ Id }) => !Id?.startsWith(token)),
    ...(wanted.QueueConfigurations ?? []).map((each, i) => ({ ...each, Id: `${token}-${i}` })),
  ];
  const NotificationConfiguration = { ...existing, ...wanted, QueueConfigurations };
  await s3("PutBucketNotificationConfiguration", { Bucket, NotificationConfiguration, SkipDestinationValidation });
}
