import { type Fields, isFields, isScalar, type Path, type Value } from "@slipway/resource-types";
import { MOST_EXPANDED_SIZE, type TemplateDocument } from "./document.ts";

/** Writes out each `Fn::ForEach`. `listOf` gives the value of a list parameter. */
export function expandLoops({ root, fault }: TemplateDocument, listOf: (name: string) => Value | undefined): Fields {
  let size = 0;

  function grow(by: number, path: Path): void {
    size += by + 8;
    if (size > MOST_EXPANDED_SIZE) throw fault(path, "Fn::ForEach makes the template too large.");
  }

  function fillIn(text: string, items: Map<string, string>, path: Path): string {
    grow(text.length, path);
    return text.replace(/([$&])\{(\w+)\}/g, (whole, sign: string, name: string) => {
      const item = items.get(name);
      grow(item?.length ?? 0, path);
      return (sign === "&" ? item?.replace(/[^A-Za-z0-9]/g, "") : item) ?? whole;
    });
  }

  function expand(value: Value, items: Map<string, string>, path: Path): Value {
    grow(typeof value === "string" ? value.length : 0, path);
    if (typeof value === "string") return path.includes("Fn::Sub") ? fillIn(value, items, path) : value;
    if (Array.isArray(value)) return value.map((item, i) => expand(item, items, [...path, i]));
    if (!isFields(value)) return value;
    return (typeof value.Ref === "string" ? items.get(value.Ref) : undefined) ?? expandFields(value, items, path);
  }

  function expandFields(fields: Fields, items: Map<string, string>, path: Path): Fields {
    const members = new Map<string, Value>();
    for (const [key, member] of Object.entries(fields)) {
      const at = [...path, key];
      const made: [string, Value][] = key.startsWith("Fn::ForEach::")
        ? repeat(member, items, at)
        : [[fillIn(key, items, at), expand(member, items, at)]];
      for (const [name, value] of made) {
        if (members.has(name)) throw fault(at, `Fn::ForEach makes the key ${name} twice.`);
        members.set(name, value);
      }
    }
    return Object.fromEntries(members);
  }

  function repeat(loop: Value, items: Map<string, string>, path: Path): [string, Value][] {
    const [identifier, source, body] = Array.isArray(loop) ? loop : [];
    const collection = isFields(source)
      ? isScalar(source.Ref) && listOf(String(source.Ref))
      : source && expand(source, items, [...path, 1]);
    if (
      typeof identifier !== "string" ||
      !Array.isArray(collection) ||
      !collection.every(isScalar) ||
      !isFields(body)
    ) {
      throw fault(path, "Fn::ForEach needs a name, a list of texts or a Ref to a list parameter, and a map.");
    }
    return collection.flatMap((item) => {
      grow(0, path);
      return Object.entries(expandFields(body, new Map([...items, [identifier, String(item)]]), [...path, 2]));
    });
  }

  return expandFields(root, new Map(), []);
}
