// The form in which `scripts/reduce-specification.ts` keeps AWS's specification of resource types.

export type Shape =
  "any" | "string" | "number" | "integer" | "boolean" | { list: Shape } | { map: Shape } | { structure: string };

export interface Structure {
  members: Record<string, Shape>;
  required?: string[];
}

export interface TypeSpecification {
  /** The properties or attributes whose values make up what `Ref` gives. */
  ref?: string[];
  /** What follows the partition in its ARN, such as `sns:${Region}:${Account}:${TopicName}`. */
  arn?: string;
  attributes?: string[];
  /** Those of the attributes that are lists. */
  lists?: string[];
  /** The properties whose change needs a new resource. */
  replacing?: string[];
  /** Only for the services that Slipway runs or stores. */
  properties?: Structure;
}
