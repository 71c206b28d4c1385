import { type Iam, type Listed, pageOfIndex, pageOfList } from "@slipway/aws-protocol";
import type { Entity, Role } from "@slipway/iam";
import type { Collection, Reader } from "@slipway/store";
import { invalidInput } from "./entities.ts";

/** IAM gives every policy document percent-encoded. */
export const encodeDocument = (document: string) => encodeURIComponent(document);

export function toWireEntity({ path, arn, createdAtMs, tags }: Entity) {
  return { Path: path, Arn: arn, CreateDate: Math.floor(createdAtMs / 1000), Tags: tags.length > 0 ? tags : undefined };
}

export function toWireRole(role: Role): Iam.Role {
  const { boundaryArn } = role;
  return {
    ...toWireEntity(role),
    RoleName: role.name,
    RoleId: role.id,
    AssumeRolePolicyDocument: encodeDocument(role.trust),
    Description: role.description,
    MaxSessionDuration: role.maxSessionSeconds,
    PermissionsBoundary: boundaryArn
      ? { PermissionsBoundaryType: "PermissionsBoundaryPolicy", PermissionsBoundaryArn: boundaryArn }
      : undefined,
  };
}

export interface ListRequest {
  Marker?: string;
  MaxItems?: number;
  PathPrefix?: string;
}

const pageRequest = ({ Marker, MaxItems = 100 }: ListRequest) => ({
  limit: MaxItems,
  token: Marker,
  refuse: invalidInput,
});
const withMarker = <T>({ items, nextToken }: Listed<T>) => ({
  items,
  IsTruncated: nextToken !== undefined,
  Marker: nextToken,
});

export async function listEntities<T extends Entity>(
  reader: Reader,
  collection: Collection<T>,
  index: string,
  request: ListRequest,
) {
  const where = ({ path }: T) => path.startsWith(request.PathPrefix ?? "/");
  return withMarker(await pageOfIndex(reader, collection, index, { ...pageRequest(request), where }));
}

export function listParts<T>(parts: T[], keyOf: (part: T) => string, request: ListRequest) {
  return withMarker(pageOfList(parts, keyOf, pageRequest(request)));
}
