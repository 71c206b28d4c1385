import { parseObject, structureOf, unboundMembers } from "@slipway/aws-protocol/codecs";
import { restProtocol } from "./rest.ts";

export const protocol = restProtocol({
  contentType: "application/json",
  read: (service, _shapeName, body) => parseObject(service, body),
  write: (model, shapeName, value) => JSON.stringify(unboundMembers(structureOf(model, shapeName), value)),
});
