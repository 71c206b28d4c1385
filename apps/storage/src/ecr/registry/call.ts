import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { AwsError, type Scope } from "@slipway/aws-protocol";
import type { EcrContext } from "../operation.ts";
import type { Repository } from "../repository.ts";

/** One request of the OCI distribution API, to a repository that exists. */
export interface RegistryCall extends EcrContext {
  request: IncomingMessage;
  query: URLSearchParams;
  /** The login's. */
  scope: Scope;
  repository: Repository;
  /** `/v2/` and the repository's name, as the client wrote it. */
  base: string;
  /** The path's last part: a tag, a digest or an upload's id. */
  reference: string;
}

export interface RegistryAnswer {
  status: number;
  headers?: Record<string, string | number>;
  body?: Buffer | Readable;
}

export type RegistryHandler = (call: RegistryCall) => Promise<RegistryAnswer>;

export const registryError = (status: number, code: string, message: string, headers?: Record<string, string>) =>
  new AwsError(code, message, { status, headers });

/** A refusal half-way must leave the connection open, or the client would never see it. */
export const bodyOf = (request: IncomingMessage): AsyncIterable<Buffer> => request.iterator({ destroyOnReturn: false });
