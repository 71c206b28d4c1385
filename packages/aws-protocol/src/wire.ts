export interface RequestHead {
  method: string;
  /** Path and query, as sent. */
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
}

export interface WireRequest extends RequestHead {
  body: Buffer;
}

export interface WireResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Where a client sends its requests. */
export type Endpoint = (request: WireRequest) => Promise<WireResponse>;

export function pathOf({ url }: Pick<RequestHead, "url">): string {
  return url.split("?", 1)[0] ?? "";
}

export function queryOf({ url }: Pick<RequestHead, "url">): URLSearchParams {
  return new URLSearchParams(url.slice(pathOf({ url }).length));
}

export const jsonContentType = (version = "1.1") => `application/x-amz-json-${version}`;
