import {
  type Fields,
  isFields,
  isPending,
  mapFields,
  own,
  type Path,
  PENDING,
  type Value,
} from "@slipway/resource-types";
import { ArgumentFault, FUNCTIONS, joinTexts, list, MOST_TEXT_LENGTH, text } from "./functions.ts";
import type { Template } from "./template-schema.ts";

const MOST_MADE_LENGTH = 16 * MOST_TEXT_LENGTH;
const MOST_CONDITION_DEPTH = 32;
/** Of all the conditions that are being worked out together, which would otherwise overflow the stack. */
const MOST_CONDITION_NESTING = 400;

/** What a template's names stand for. Any of them may be `PENDING`, and so is whatever is made from one. */
export interface Bindings {
  /** Pseudo parameters too. */
  parameters: Map<string, Value>;
  /** A resource's `Ref`, or one of its attributes. */
  resource(logicalId: string, attribute: string | undefined, path: Path): Value;
  importValue(name: string): string;
  /** Takes every condition as unknown, so that both branches of each `Fn::If` are read. */
  ignoresConditions?: boolean;
}

/** Works out intrinsic functions. `AWS::NoValue` gives nothing, and is dropped from the map or list that holds it. */
export class Evaluator {
  private readonly template: Template;
  private readonly bindings: Bindings;
  private readonly conditions = new Map<string, boolean | typeof PENDING>();
  private readonly openConditions: string[] = [];
  private openNesting = 0;
  private madeLength = 0;

  constructor(template: Template, bindings: Bindings) {
    this.template = template;
    this.bindings = bindings;
  }

  evaluate(value: Value | undefined, path: Path): Value | undefined {
    if (Array.isArray(value)) {
      return value.map((item, i) => this.evaluate(item, [...path, i])).filter((item) => item !== undefined);
    }
    if (!isFields(value)) return value;
    const entries = Object.entries(value);
    const isCall = (key: string) =>
      key.startsWith("Fn::") ||
      (entries.length === 1 && (key === "Ref" || (key === "Condition" && path[0] === "Conditions")));
    const call = entries.find(([key]) => isCall(key));
    if (!call) return mapFields(value, (member, key) => this.evaluate(member, [...path, key]));
    const [name, argument] = call;
    try {
      if (entries.length > 1) throw new ArgumentFault("must be the only key of its map");
      const result = this.call(name, argument, [...path, name]);
      this.madeLength += JSON.stringify(result ?? "").length;
      if (this.madeLength > MOST_MADE_LENGTH) throw new ArgumentFault("makes the template too large");
      return result;
    } catch (error) {
      throw error instanceof ArgumentFault ? this.template.fault([...path, name], `${name} ${error.message}.`) : error;
    }
  }

  /** Whether what has this condition, if any, may exist. */
  allows(condition: string | undefined, path: Path): boolean {
    return condition === undefined || this.condition(condition, path) !== false;
  }

  private condition(name: string, path: Path): boolean | typeof PENDING {
    const { Conditions, fault } = this.template;
    const known = this.conditions.get(name);
    if (known !== undefined) return known;
    const definition = own(Conditions, name);
    if (definition === undefined) throw fault(path, `Unresolved condition dependency ${name}.`);
    const open = this.openConditions;
    if (open.includes(name)) throw fault(path, `Circular dependency between conditions: [${open.join(", ")}]`);
    if (open.length > MOST_CONDITION_DEPTH) throw fault(path, `Conditions are over ${MOST_CONDITION_DEPTH} deep.`);
    if (this.openNesting > MOST_CONDITION_NESTING) throw fault(path, "Conditions are nested too deeply.");
    open.push(name);
    this.openNesting += path.length;
    const value = this.evaluate(definition, ["Conditions", name]);
    open.pop();
    this.openNesting -= path.length;
    if (typeof value !== "boolean" && value !== PENDING) {
      throw fault(
        ["Conditions", name],
        "Conditions can only be boolean operations on parameters and other conditions.",
      );
    }
    const result = this.bindings.ignoresConditions ? PENDING : value;
    this.conditions.set(name, result);
    return result;
  }

  private call(name: string, argument: Value, path: Path): Value | undefined {
    if (name === "Fn::If") return this.choose(argument, path);
    if (name === "Fn::Sub") return this.substitute(argument, path);
    const value = this.evaluate(argument, path) ?? "";
    if (name === "Condition") return this.condition(text(value, "a condition's name"), path);
    if (name === "Ref") return value === PENDING ? PENDING : this.reference(text(value, "a name"), path);
    if (name === "Fn::GetAtt") return this.attribute(value, path);
    // These ask the account about network ids, which may be made up here.
    if (path[0] === "Rules" && /^Fn::(RefAll|ValueOf|ValueOfAll)$/.test(name)) return PENDING;
    const apply = own(FUNCTIONS, name);
    if (!apply) throw new ArgumentFault("is not a function that Slipway supports");
    if (isPending(value)) return PENDING;
    const { parameters, importValue } = this.bindings;
    const region = String(parameters.get("AWS::Region"));
    if (name === "Fn::GetAZs" && region === PENDING) return PENDING;
    return apply(value, { mappings: this.template.Mappings, region, importValue });
  }

  private choose(argument: Value, path: Path): Value | undefined {
    const branches = list(argument, "of a condition and two values", 3, 3);
    const truth = this.condition(text(branches[0], "the condition's name"), path);
    const branch = (index: number) => this.evaluate(branches[index], [...path, index]);
    if (truth !== PENDING) return branch(truth ? 1 : 2);
    branch(1);
    branch(2);
    return PENDING;
  }

  private substitute(argument: Value, path: Path): Value {
    const [source, given = {}] = Array.isArray(argument) ? list(argument, "of a text and a map", 1, 2) : [argument];
    if (!isFields(given)) throw new ArgumentFault("needs a map of variables");
    const variables: Fields = mapFields(given, (value, key) => this.evaluate(value, [...path, 1, key]) ?? "");
    const parts = text(source, "what to fill in")
      .split(/(\$\{[^${}]*\})/)
      .map((part, i) => {
        if (i % 2 === 0) return part.replaceAll("${!", "${");
        if (part.startsWith("${!")) return `\${${part.slice(3)}`;
        const name = part.slice(2, -1).trim();
        const value =
          own(variables, name) ?? (name.includes(".") ? this.attribute(name, path) : this.reference(name, path));
        return text(value ?? "", `the value of ${part}`);
      });
    return parts.includes(PENDING) ? PENDING : joinTexts(parts, "");
  }

  private reference(name: string, path: Path): Value | undefined {
    if (name === "AWS::NoValue") return undefined;
    // SAM has names such as Api.Stage for the resources that it adds.
    const [owner = "", part] = name.split(".");
    const isSamPart = part && own(this.template.Resources, owner)?.Type.startsWith("AWS::Serverless::");
    if (isSamPart) return this.resource(owner, part, path);
    return this.bindings.parameters.get(name) ?? this.resource(name, undefined, path);
  }

  private attribute(argument: Value, path: Path): Value {
    const parts = typeof argument === "string" ? argument.split(".") : list(argument, "of a resource and an attribute");
    const [logicalId, ...names] = parts.map((part) => text(part, "a name"));
    if (!logicalId || names.length === 0) throw new ArgumentFault("needs a resource and an attribute");
    return logicalId === PENDING ? PENDING : this.resource(logicalId, names.join("."), path);
  }

  private resource(logicalId: string, attribute: string | undefined, path: Path): Value {
    const { Resources, fault } = this.template;
    const mayNameResources = path[0] === "Resources" || path[0] === "Outputs";
    if (!mayNameResources || !own(Resources, logicalId)) throw fault(path, unresolved(logicalId, path));
    return this.bindings.resource(logicalId, attribute, path);
  }
}

export const unresolved = (logicalId: string, path: Path) =>
  `Unresolved resource dependencies [${logicalId}] in the ${path[0]} block of the template`;
