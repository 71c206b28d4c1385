import { type Ec2, refusal, type Scope } from "@slipway/aws-protocol";
import { addTags } from "../tags.ts";
import { doesNotExist, invalidValue, KINDS, type Kind, type Of, type Resource } from "./resources.ts";

/** Every call reads them all, so their number is bounded. */
const MOST_RESOURCES = 2_000;

/** All the resources of one account and region, for one call to read and change. */
export class Network {
  readonly scope: Scope;
  readonly resources: Map<string, Resource>;
  private readonly newUuid: () => string;

  constructor(scope: Scope, resources: Resource[], newUuid: () => string) {
    this.scope = scope;
    this.resources = new Map(resources.map((resource) => [resource.id, resource]));
    this.newUuid = newUuid;
  }

  all<K extends Kind>(kind: K): Of<K>[] {
    return [...this.resources.values()].filter((resource) => isKind(resource, kind));
  }

  find<K extends Kind>(kind: K, id: string | undefined): Of<K> | undefined {
    const resource = this.resources.get(id ?? "");
    return isKind(resource, kind) ? resource : undefined;
  }

  require<K extends Kind>(kind: K, id: string): Of<K> {
    const resource = this.find(kind, id);
    if (!resource) throw doesNotExist(KINDS[kind], id);
    return resource;
  }

  /** What an earlier try of the same call made. */
  madeWith<K extends Kind>(kind: K, clientToken: string | undefined): Of<K> | undefined {
    return this.all(kind).find((made) => clientToken && "clientToken" in made && made.clientToken === clientToken);
  }

  newId(prefix: string): string {
    return `${prefix}-${this.newUuid().replaceAll("-", "").slice(0, 17)}`;
  }

  /** The id and tags of a resource that is about to be made. */
  identify<K extends Kind>(kind: K, specifications: Ec2.TagSpecification[] = []) {
    if (this.resources.size >= MOST_RESOURCES) {
      throw refusal("ResourceLimitExceeded")(`Slipway keeps at most ${MOST_RESOURCES} EC2 resources in a region.`);
    }
    const other = specifications.find(({ ResourceType }) => ResourceType !== kind);
    if (other) throw invalidValue(`'${other.ResourceType}' is not a valid taggable resource type for this operation.`);
    const tags = addTags(
      [],
      specifications.flatMap(({ Tags = [] }) => Tags),
      invalidValue,
    );
    return { kind, id: this.newId(KINDS[kind].prefix), tags };
  }

  put<T extends Resource>(resource: T): T {
    this.resources.set(resource.id, resource);
    return resource;
  }

  delete(...resources: Resource[]): void {
    for (const { id } of resources) this.resources.delete(id);
  }
}

function isKind<K extends Kind>(resource: Resource | undefined, kind: K): resource is Of<K> {
  return resource?.kind === kind;
}
