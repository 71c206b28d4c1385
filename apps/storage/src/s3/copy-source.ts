import { unescape as percentDecode } from "node:querystring";

/** What the header `x-amz-copy-source` names. Node reads a header's bytes as Latin-1. */
export function parseCopySource(header: string) {
  const [, path = "", VersionId] = /^(.*?)(?:\?versionId=([^?]*))?$/s.exec(header) ?? [];
  const [, Bucket, Key] = /^\/?([^/]+)\/(.+)$/s.exec(percentDecode(Buffer.from(path, "latin1").toString())) ?? [];
  return Bucket && Key ? { Bucket, Key, VersionId } : undefined;
}
