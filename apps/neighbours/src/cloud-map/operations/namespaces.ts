import type { Handler } from "@slipway/aws-protocol";
import { AwsError, type CloudMap, pageOfIndex } from "@slipway/aws-protocol";
import {
  idFrom,
  type Namespace,
  namespaceArnOf,
  namespaceNamed,
  namespaces,
  namespacesIn,
  registriesIn,
} from "@slipway/discovery-state";
import type { AppContext } from "@slipway/service";
import type { Reader } from "@slipway/store";
import type { CloudMapOperation as Operation } from "../../operation.ts";
import { addTags } from "../../tags.ts";
import { inUse, invalid, pageRequest, passes, requireNamespace } from "../find.ts";
import { addReceipt } from "../receipt.ts";

const SOA_TTLS = { HTTP: undefined, DNS_PRIVATE: 15, DNS_PUBLIC: 60 };

/** An operation that takes the input of any of the three types. */
type ForAnyType<Input> = Handler<{ call: { input: Input; output: { OperationId: string } } }, "call", AppContext>;

async function toWire(reader: Reader, namespace: Namespace): Promise<CloudMap.Namespace> {
  const { scope, id, name, soaTtl } = namespace;
  const HostedZoneId = `Z${id.slice(3).toUpperCase()}`;
  return {
    Id: id,
    Arn: namespaceArnOf(namespace),
    ResourceOwner: scope.account,
    Name: name,
    Type: namespace.type,
    Description: namespace.description,
    ServiceCount: await reader.size(registriesIn(scope, id)),
    Properties: {
      DnsProperties: soaTtl === undefined ? {} : { HostedZoneId, SOA: { TTL: soaTtl } },
      HttpProperties: { HttpName: name },
    },
    CreateDate: namespace.createdAtMs / 1000,
    CreatorRequestId: namespace.creatorRequestId,
  };
}

const create =
  (type: Namespace["type"]): ForAnyType<CloudMap.CreatePublicDnsNamespaceRequest & { Vpc?: string }> =>
  ({ Name: name, CreatorRequestId: creatorRequestId, Description: description, Vpc: vpc, ...input }, context) =>
    context.store.transact(async (tx) => {
      const { store, scope } = context;
      const existing = await namespaceNamed(tx, scope, name);
      if (existing && !(creatorRequestId && creatorRequestId === existing.creatorRequestId)) {
        const members = { NamespaceId: existing.id, CreatorRequestId: existing.creatorRequestId };
        throw new AwsError("NamespaceAlreadyExists", `The namespace ${name} already exists.`, { members });
      }
      const { id } =
        existing ??
        tx.put(namespaces, {
          ...{ scope, id: idFrom("ns", store.newId()), name, type, description, creatorRequestId, vpc },
          soaTtl: input.Properties?.DnsProperties.SOA.TTL ?? SOA_TTLS[type],
          tags: addTags([], input.Tags, invalid),
          createdAtMs: tx.nowMs,
        });
      return addReceipt(tx, context, "CREATE_NAMESPACE", { NAMESPACE: id });
    });

export const createHttpNamespace = create("HTTP");
export const createPrivateDnsNamespace = create("DNS_PRIVATE");
export const createPublicDnsNamespace = create("DNS_PUBLIC");

const update =
  (type: Namespace["type"]): ForAnyType<CloudMap.UpdatePublicDnsNamespaceRequest> =>
  ({ Id, Namespace: { Description, Properties } }, context) =>
    context.store.transact(async (tx) => {
      const namespace = await requireNamespace(tx, context.scope, Id);
      if (namespace.type !== type) throw invalid(`The namespace ${Id} is of the type ${namespace.type}.`);
      const soaTtl = Properties?.DnsProperties.SOA.TTL ?? namespace.soaTtl;
      tx.put(namespaces, { ...namespace, description: Description ?? namespace.description, soaTtl });
      return addReceipt(tx, context, "UPDATE_NAMESPACE", { NAMESPACE: namespace.id });
    });

export const updateHttpNamespace = update("HTTP");
export const updatePrivateDnsNamespace = update("DNS_PRIVATE");
export const updatePublicDnsNamespace = update("DNS_PUBLIC");

export const getNamespace: Operation<"GetNamespace"> = async ({ Id }, { store, scope }) => ({
  Namespace: await toWire(store, await requireNamespace(store, scope, Id)),
});

export const listNamespaces: Operation<"ListNamespaces"> = async (input, { store, scope }) => {
  const { items, nextToken } = await pageOfIndex(store, namespaces, namespacesIn(scope), {
    ...pageRequest(input),
    where: ({ type, name }) =>
      passes(input.Filters, { TYPE: type, NAME: name, HTTP_NAME: name, RESOURCE_OWNER: "SELF" }),
  });
  return { Namespaces: await Promise.all(items.map((each) => toWire(store, each))), NextToken: nextToken };
};

export const deleteNamespace: Operation<"DeleteNamespace"> = ({ Id }, context) =>
  context.store.transact(async (tx) => {
    const namespace = await requireNamespace(tx, context.scope, Id);
    if ((await tx.guardedSize(registriesIn(context.scope, namespace.id))) > 0)
      throw inUse("Namespace has associated services; delete the services before deleting the namespace");
    tx.delete(namespaces, namespace);
    return addReceipt(tx, context, "DELETE_NAMESPACE", { NAMESPACE: namespace.id });
  });
