// The CDK's own custom resources. On AWS a function does their work; here these do, and the function is stored only.
import { restrictDefaultSecurityGroup } from "./default-security-group.ts";
import { logRetention } from "./log-retention.ts";

export const resourceTypes = {
  "Custom::LogRetention": logRetention,
  "Custom::VpcRestrictDefaultSG": restrictDefaultSecurityGroup,
};
