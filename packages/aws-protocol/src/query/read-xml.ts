import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { AwsError } from "../errors.ts";
import type { ServiceModel } from "../model.ts";
import type { WireResponse } from "../wire.ts";
import { scalarFromText } from "./values.ts";

const childrenOf = (parent: XmlElement | undefined) =>
  parent?.children.filter((child) => child instanceof XmlElement) ?? [];
const childOf = (parent: XmlElement | undefined, name: string) =>
  childrenOf(parent).find((child) => child.name === name);

function read(model: ServiceModel, shapeName: string, element: XmlElement | undefined): unknown {
  const shape = model.shapes[shapeName];
  if (!shape || !element) return undefined;
  switch (shape.type) {
    case "structure":
      return Object.fromEntries(
        Object.entries(shape.members).flatMap(([member, target]) => {
          const child = childOf(element, shape.xmlNames?.[member] ?? member);
          return child ? [[member, read(model, target, child)]] : [];
        }),
      );
    case "list":
      return childrenOf(element).map((item) => read(model, shape.member, item));
    case "map":
      return Object.fromEntries(
        childrenOf(element).map((entry) => [
          childOf(entry, "key")?.text ?? "",
          read(model, shape.value, childOf(entry, "value")),
        ]),
      );
    default:
      return scalarFromText(shape, element.text);
  }
}

/** An operation's output, or the error that the response holds. Gives nothing for a body that is neither. */
export function readXmlResponse(model: ServiceModel, action: string, { status, body }: WireResponse): unknown {
  let root: XmlElement | undefined;
  try {
    root = parseXml(body.trim()).root ?? undefined;
  } catch {
    return undefined;
  }
  if (status === 200) {
    const result = model.query?.flavour === "ec2" ? root : childOf(root, `${action}Result`);
    return read(model, model.operations[action]?.output ?? "", result) ?? {};
  }
  const error = childOf(childOf(root, "Errors") ?? root, "Error");
  const code = childOf(error, "Code")?.text;
  return code ? new AwsError(code, childOf(error, "Message")?.text ?? "", { status }) : undefined;
}
