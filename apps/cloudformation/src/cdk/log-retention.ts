import { logsService } from "@slipway/aws-protocol";
import { resourceFault, toPlain, unless } from "@slipway/resource-types";
import { customResource } from "./custom-resource.ts";

const PROPERTIES = {
  LogGroupName: "text",
  LogGroupRegion: "text",
  RetentionInDays: "integer",
  RemovalPolicy: "text",
} as const;

/** Makes a log group if there is none, and sets its retention. */
export const logRetention = customResource(
  { logs: logsService },
  ({ SdkRetry: _, ...properties }) => toPlain(PROPERTIES, properties, { required: ["LogGroupName"] }),
  {
    replacedBy: ["LogGroupName"],
    attributes: ["LogGroupName"],
    async apply({ logs, scope, spec }) {
      const { LogGroupName: logGroupName = "", LogGroupRegion = scope.region, RetentionInDays } = spec;
      if (LogGroupRegion !== scope.region) throw resourceFault("Slipway does not support another LogGroupRegion.");
      await unless("ResourceAlreadyExistsException", logs("CreateLogGroup", { logGroupName }));
      if (RetentionInDays) await logs("PutRetentionPolicy", { logGroupName, retentionInDays: RetentionInDays });
      else await logs("DeleteRetentionPolicy", { logGroupName });
    },
    async delete({ logs, scope, spec }) {
      const { LogGroupName: logGroupName = "", LogGroupRegion = scope.region, RemovalPolicy } = spec;
      if (RemovalPolicy !== "destroy" || LogGroupRegion !== scope.region) return;
      await unless("ResourceNotFoundException", logs("DeleteLogGroup", { logGroupName }));
    },
  },
);
