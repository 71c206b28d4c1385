/** The part of an AWS API model that Slipway keeps: shapes, their constraints, and routes. */
export interface ServiceModel {
  targetPrefix?: string;
  /** Present when it is not 1.1. */
  jsonVersion?: string;
  /** Present when the service takes forms and answers in XML. */
  query?: { flavour: QueryFlavour; version: string; namespace: string };
  /** The service has operations besides these. */
  isPartial?: boolean;
  operations: Record<string, OperationModel>;
  shapes: Record<string, Shape>;
}

export type QueryFlavour = "query" | "ec2";

export interface OperationModel {
  method: string;
  path: string;
  input?: string;
  output?: string;
}

export type Shape = { min?: number; max?: number } & (
  | {
      type: "structure";
      members: Record<string, string>;
      required?: string[];
      /** Members that go by another name in a form, or in XML. */
      formNames?: Record<string, string>;
      xmlNames?: Record<string, string>;
    }
  | { type: "list"; member: string; xmlName?: string }
  | { type: "map"; key: string; value: string }
  | { type: "string"; enum?: string[]; pattern?: string }
  | { type: "integer" | "long" | "double" | "float" | "timestamp" | "boolean" | "blob" | "document" }
);
