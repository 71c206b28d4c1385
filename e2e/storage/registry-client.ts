import { createHash } from "node:crypto";
import { ECR } from "@aws-sdk/client-ecr";
import { expect } from "vitest";
import { connect, uniqueName } from "../support/clients.ts";

export const OCI = "application/vnd.oci.image";
export const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** A new repository, with a login and the calls of a push. */
export async function createRepository(slipway, { caller, ...input } = {}) {
  const { repositoryName = uniqueName("team/app") } = input;
  const ecr = () => connect(ECR, slipway, caller);
  const { repositoryUri: uri } = (await ecr().createRepository({ repositoryName, ...input })).repository;
  const [{ authorizationToken }] = (await ecr().getAuthorizationToken({})).authorizationData;
  const path = uri.slice(uri.indexOf("/") + 1);
  /** `url` is from the root, or else from the repository. */
  const send = (method, url, body, headers) =>
    fetch(new URL(url, `${slipway.url}/v2/${path}/`), {
      method,
      body,
      headers: { authorization: `Basic ${authorizationToken}`, ...headers },
    });

  async function pushLayer(bytes, mediaType = `${OCI}.layer.v1.tar`) {
    const digest = digestOf(bytes);
    expect((await send("POST", `blobs/uploads/?digest=${digest}`, bytes)).status).toBe(201);
    return { mediaType, digest, size: Buffer.byteLength(bytes) };
  }

  async function pushManifest(kind, members, tag) {
    const mediaType = `${OCI}.${kind}.v1+json`;
    const text = JSON.stringify({ schemaVersion: 2, mediaType, ...members }, null, 3);
    const response = await send("PUT", `manifests/${tag ?? digestOf(text)}`, text, { "content-type": mediaType });
    if (!response.ok) throw (await response.json()).errors[0];
    return { mediaType, digest: digestOf(text), size: text.length };
  }

  async function pushImage(layer, tag, configuration = {}) {
    const config = await pushLayer(JSON.stringify(configuration), `${OCI}.config.v1+json`);
    return pushManifest("manifest", { config, layers: [await pushLayer(layer)] }, tag);
  }

  const call = (name, more) => ecr()[name]({ repositoryName, ...more });
  return { name: repositoryName, uri, path, call, send, pushLayer, pushManifest, pushImage };
}
