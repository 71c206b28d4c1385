// The AWS::Include transform, which puts the members of another file into the map that holds it.

import { AwsError } from "@slipway/aws-protocol";
import { type Fields, isFields, isPending, type Path, PENDING, type Value } from "@slipway/resource-types";
import { MOST_EXPANDED_SIZE, readDocument, type TemplateDocument } from "./document.ts";
import { Evaluator } from "./evaluator.ts";
import { templateSchema } from "./template-schema.ts";

const MOST_INCLUDES = 200;

const isInclude = (value: Value | undefined): value is Fields => isFields(value) && value.Name === "AWS::Include";

/** Gives the same document if it includes nothing. A location may use parameters and mappings. */
export async function withIncludes(
  document: TemplateDocument,
  parameters: Map<string, Value>,
  read: (location: string) => Promise<string>,
): Promise<TemplateDocument> {
  const { root, fault } = document;
  const Mappings = isFields(root.Mappings) ? root.Mappings : {};
  const evaluator = new Evaluator(
    { ...templateSchema.parse({}), ...document, Parameters: {}, Mappings },
    { parameters, resource: () => PENDING, importValue: () => PENDING },
  );
  let [count, size] = [0, 0];

  async function snippet({ Parameters }: Fields, path: Path): Promise<Fields> {
    const at = [...path, "Parameters", "Location"];
    const location = evaluator.evaluate(isFields(Parameters) ? Parameters.Location : undefined, at);
    if (typeof location !== "string" || isPending(location))
      throw fault(at, "AWS::Include needs a Location that is known before any resource is made.");
    if (++count > MOST_INCLUDES) throw fault(path, `A template can use AWS::Include at most ${MOST_INCLUDES} times.`);
    const included = await read(location)
      .then(readDocument)
      .catch((error) => {
        const isFinal = error instanceof AwsError && error.status === 400;
        throw isFinal ? fault(at, `Cannot include ${location}: ${error.message}`) : error;
      });
    size += JSON.stringify(included.root).length;
    if (size > MOST_EXPANDED_SIZE) throw fault(path, "AWS::Include makes the template too large.");
    return included.root;
  }

  async function expand(value: Value, path: Path): Promise<Value> {
    if (isFields(value)) return expandFields(value, path);
    if (!Array.isArray(value)) return value;
    const items: Value[] = [];
    for (const [i, item] of value.entries()) items.push(await expand(item, [...path, i]));
    return items;
  }

  async function expandFields(fields: Fields, path: Path): Promise<Fields> {
    const members: [string, Value][][] = [];
    for (const [key, member] of Object.entries(fields)) {
      const at = [...path, key];
      const isCall = key === "Fn::Transform" && isInclude(member);
      members.push(isCall ? Object.entries(await snippet(member, at)) : [[key, await expand(member, at)]]);
    }
    return Object.fromEntries(members.flat());
  }

  const transforms = [root.Transform ?? []].flat();
  const expanded = await expandFields({ ...root, Transform: transforms.filter((each) => !isInclude(each)) }, []);
  const sections = [expanded];
  for (const each of transforms.filter(isInclude)) sections.push(await snippet(each, ["Transform"]));
  return count === 0 ? document : { ...document, root: Object.fromEntries(sections.flatMap(Object.entries)) };
}
