import { pathOf, queryOf, type RequestHead } from "./wire.ts";

/** `BUCKET.s3.example`, `BUCKET.s3.REGION.example` or else `BUCKET.localhost`. Which hosts are served is the guard's to say. */
const VIRTUAL_HOST = /^(?:([a-z0-9.-]{3,63})\.s3[.-].+|(?!s3[.-])([a-z0-9.-]{3,63})\.localhost\.?(?::\d+)?)$/;
/** A presigned URL may hold a checksum of no bytes, made before the body was known, which S3 passes over too. */
const HEADER_IN_QUERY = /^x-amz-(?!checksum-(?!mode|type|algorithm)|sdk-checksum-|content-sha256)[\w-]+$/;

export const isBucketName = (name: string) =>
  /^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(name) && !/\.\.|\.-|-\.|^(\d+\.){3}\d+$|^xn--|-s3alias$/.test(name);

export function bucketInHost(host: string | undefined): string | undefined {
  return VIRTUAL_HOST.exec(host?.toLowerCase() ?? "")
    ?.slice(1)
    .join("");
}

export function namesBucket(request: RequestHead): boolean {
  // A browser asks for its icon unbidden, and that is no call.
  const inPath = request.url === "/favicon.ico" ? undefined : pathOf(request).split("/")[1];
  return isBucketName(bucketInHost(request.headers.host) ?? inPath ?? "");
}

/** As a header's bytes would have arrived: one character for each byte of UTF-8, and none that could end the line. */
export const asHeaderText = (text: string) =>
  Buffer.from(text)
    .toString("latin1")
    .replace(/[^\t -~\x80-\xff]/g, " ");

/** The same request as the model has it: with the bucket in the path, and a presigned URL's headers as headers. */
export function toPathStyle(request: RequestHead): RequestHead {
  const bucket = bucketInHost(request.headers.host);
  const moved = Array.from(queryOf(request))
    .filter(([name]) => HEADER_IN_QUERY.test(name.toLowerCase()))
    .map(([name, value]) => [name.toLowerCase(), asHeaderText(value)]);
  return {
    method: request.method,
    url: bucket ? `/${bucket}${request.url}` : request.url,
    headers: moved.length > 0 ? { ...Object.fromEntries(moved), ...request.headers } : request.headers,
  };
}
