import type { CloudFormation } from "@slipway/aws-protocol";
import type { Template } from "../template/template-schema.ts";
import { typeNamed } from "../types/known-types.ts";

/** What the caller must acknowledge, as on AWS, if the template has IAM resources. */
export function neededCapability({
  Resources,
}: Template): { capability: CloudFormation.Capability; reason: string } | undefined {
  const resources = Object.values(Resources).filter(({ Type }) => Type.startsWith("AWS::IAM::"));
  if (resources.length === 0) return undefined;
  const isNamed = resources.some(({ Type, Properties }) =>
    Object.hasOwn(Properties, typeNamed(Type)?.name?.property ?? ""),
  );
  const types = [...new Set(resources.map(({ Type }) => Type))].join(", ");
  return {
    capability: isNamed ? "CAPABILITY_NAMED_IAM" : "CAPABILITY_IAM",
    reason: `The following resource(s) require capabilities: [${types}]`,
  };
}
