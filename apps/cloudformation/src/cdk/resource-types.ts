// The CDK's own custom resources. On AWS a function does their work; here these do, and the function is stored only.
import { autoDeleteObjects, bucketNotifications } from "./buckets.ts";
import { restrictDefaultSecurityGroup } from "./default-security-group.ts";
import { logRetention } from "./log-retention.ts";
import { autoDeleteImages } from "./repositories.ts";

export const resourceTypes = {
  "Custom::ECRAutoDeleteImages": autoDeleteImages,
  "Custom::LogRetention": logRetention,
  "Custom::S3AutoDeleteObjects": autoDeleteObjects,
  "Custom::S3BucketNotifications": bucketNotifications,
  "Custom::VpcRestrictDefaultSG": restrictDefaultSecurityGroup,
};
