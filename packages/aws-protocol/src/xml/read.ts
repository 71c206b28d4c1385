import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { AwsError } from "../errors.ts";
import { type ServiceModel, type Structure, structureOf, unwrappedMemberOf } from "../model.ts";
import { scalarFromText } from "../text-values.ts";
import type { WireResponse } from "../wire.ts";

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
        Object.keys(shape.members)
          .map((member) => [member, readMember(model, shape, member, element)])
          .filter(([, value]) => value !== undefined),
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

function readMember(model: ServiceModel, parent: Structure, member: string, element: XmlElement): unknown {
  if (parent.bindings?.[member]) return undefined;
  const name = parent.xmlNames?.[member] ?? member;
  if (parent.xmlAttributes?.includes(member)) return element.attributes[name];
  const target = parent.members[member] ?? "";
  const shape = model.shapes[target];
  if (shape?.type !== "list" || !shape.isFlattened) return read(model, target, childOf(element, name));
  const items = childrenOf(element).filter((child) => child.name === name);
  return items.length > 0 ? items.map((item) => read(model, shape.member, item)) : undefined;
}

function rootOf(text: string): XmlElement | undefined {
  try {
    return parseXml(text.trim()).root ?? undefined;
  } catch {
    return undefined;
  }
}

/** The body of a REST XML message. Gives nothing for text that is not XML. */
export function readXmlDocument(model: ServiceModel, shapeName: string, text: string): unknown {
  const [root, member] = [rootOf(text), unwrappedMemberOf(structureOf(model, shapeName))];
  return root && member ? { [member]: root.text } : read(model, shapeName, root);
}

export const readXmlError = ({ status, body }: WireResponse) => errorOf(rootOf(body), status);

/** A query operation's output, or the error that the response holds. Gives nothing for a body that is neither. */
export function readQueryResult(model: ServiceModel, action: string, { status, body }: WireResponse): unknown {
  const root = rootOf(body);
  if (!root) return undefined;
  if (status === 200) {
    const result = model.protocol === "ec2" ? root : childOf(root, `${action}Result`);
    return read(model, model.operations[action]?.output ?? "", result) ?? {};
  }
  return errorOf(childOf(childOf(root, "Errors") ?? root, "Error"), status);
}

function errorOf(error: XmlElement | undefined, status: number): AwsError | undefined {
  const code = childOf(error, "Code")?.text;
  return code ? new AwsError(code, childOf(error, "Message")?.text ?? "", { status }) : undefined;
}
