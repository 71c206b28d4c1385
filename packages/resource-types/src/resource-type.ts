import type { Scope } from "@slipway/aws-protocol";
import type { Apis, Services } from "./apis.ts";
import type { Tags, TagsForm } from "./tags.ts";
import type { Fields } from "./values.ts";

/** One resource, and the APIs that reach it. */
export type Subject<Spec = unknown, Wanted extends Services = Record<never, never>> = Resource<Spec> & Apis<Wanted>;

interface Resource<Spec> {
  scope: Scope;
  spec: Spec;
  /** The template's name for it, or one that was made up. */
  name: string;
  /** What `Ref` gives. Empty until it is known. */
  id: string;
  /** What its service knows it by, once it has been found: its ARN, or in EC2 its id there. */
  arn: string;
  /** The stack's, its own and the owner's tag. */
  tags: Tags;
  /** When the work on it began, by the store's clock. */
  beganAtMs: number;
  /** The value of the owner's tag. */
  token: string;
  /** For a type without tags: it was seen to be absent, so what is there now is the stack's. */
  isClaimed: boolean;
}

export interface Found {
  id: string;
  arn?: string;
  attributes?: Record<string, Fields[string] | undefined>;
  tags?: Tags;
  isDeleting?: boolean;
}

export interface Tagging<Wanted extends Services = Record<never, never>> {
  form: TagsForm;
  add(subject: Subject<unknown, Wanted>, tags: Tags): Promise<unknown>;
  remove(subject: Subject<unknown, Wanted>, keys: string[]): Promise<unknown>;
}

export const IN_PROGRESS = Symbol("in progress");

/** How one CloudFormation type maps to API calls. A crash can repeat any call but `create`. */
export interface ResourceType<Spec = unknown, Wanted extends Services = Record<never, never>> {
  /** Those that it calls. */
  services: Wanted;
  /** The property that names it. A change of name is a replacement. */
  name?: {
    property: string;
    mostLength: number;
    /** Fits a name that was made up to the service's rules. */
    fit?(name: string, properties: Fields): string;
  };
  /** What `Fn::GetAtt` may ask for. */
  attributes?: string[];
  /** Whether a change to this property needs a new resource. Without it, AWS's specification says. */
  isReplacedBy?(property: string, before: Fields, after: Fields): boolean;
  /** Its replacement is a new revision under the same name. Says whether the old one stays. */
  keepsOldRevision?(properties: Fields): boolean;
  /** A type with tags is known to be the stack's by one of them. */
  tagging?: Tagging<Wanted>;
  /** If `create` is refused with one of these, the template names a made-up id, and the resource is stored only. */
  madeUpIdCodes?: string[];
  /** Converts and checks, and no more: any value may still be a placeholder. `Tags` has been taken out. */
  read(properties: Fields): Spec;
  /** For a type whose id the service picks: finds by the owner's tag what a lost call made. */
  search?(subject: Subject<Spec, Wanted>): Promise<string | undefined>;
  find(subject: Subject<Spec, Wanted>): Promise<Found | undefined>;
  /** One call. A type with `search` gives the new id. */
  create(subject: Subject<Spec, Wanted>): Promise<unknown>;
  update?(subject: Subject<Spec, Wanted>, before: Spec): Promise<unknown>;
  /** Sets what neither call takes, after both. */
  configure?(subject: Subject<Spec, Wanted>, before: Spec | undefined): Promise<unknown>;
  /** Throws if it never will be. */
  isReady?(subject: Subject<Spec, Wanted>): Promise<boolean>;
  /** Gives `IN_PROGRESS` if it has done a part, and is then called again. */
  delete(subject: Subject<Spec, Wanted>): Promise<unknown>;
}

/** Gives the function that defines types which call these services. Its `read` comes first, to give the rest their type. */
export const typesCalling =
  <Wanted extends Services>(services: Wanted) =>
  <Spec>(
    read: ResourceType<Spec>["read"],
    type: Omit<ResourceType<NoInfer<Spec>, Wanted>, "read" | "services">,
  ): ResourceType => ({ ...type, services, read });

export const anyOf =
  (...properties: string[]) =>
  (property: string) =>
    properties.includes(property);

export const allBut =
  (...properties: string[]) =>
  (property: string) =>
    !properties.includes(property);

/** What `before` has and `after` has not. */
export const dropped = <T>(before: T[] | undefined, after: T[] | undefined) =>
  (before ?? []).filter((item) => !after?.includes(item));
