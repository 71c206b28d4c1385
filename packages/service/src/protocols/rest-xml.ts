import { structureOf, writeXmlDocument } from "@slipway/aws-protocol/codecs";
import { readXmlDocument } from "@slipway/aws-protocol/xml";
import { restProtocol } from "./rest.ts";

export const protocol = restProtocol({
  contentType: "application/xml",
  read(service, shapeName, body) {
    const value = readXmlDocument(service.model, shapeName, new TextDecoder().decode(body));
    if (value !== undefined) return value;
    throw service.refuse({ kind: "malformed", message: "The request body is not well-formed XML." });
  },
  write(model, shapeName, value, rootName) {
    const { members, bindings = {} } = structureOf(model, shapeName);
    const hasBody = Object.keys(members).some((member) => !bindings[member]);
    return hasBody ? writeXmlDocument(model, shapeName, value, rootName) : "";
  },
});
