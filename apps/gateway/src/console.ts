import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { pathOf, type WireResponse } from "@slipway/aws-protocol";
import { ADMIN_PREFIX, type RequestHead } from "@slipway/service";

const IS_FROM_SOURCE = import.meta.url.endsWith(".ts");

/** Whether it asks for the web console, or is a browser that has opened the bare address. */
export function isForConsole(request: RequestHead): boolean {
  const { method, url, headers } = request;
  if (method !== "GET" && method !== "HEAD") return false;
  // To an S3 behind this gateway, a signed `GET /` lists the buckets.
  if (url === "/") return !headers.authorization && Boolean(headers.accept?.includes("text/html"));
  return [pathOf(request), `${pathOf(request)}/`].includes(ADMIN_PREFIX);
}

export async function answerConsole(request: RequestHead): Promise<WireResponse> {
  if (pathOf(request) === ADMIN_PREFIX) return pageResponse(await readPage());
  return { status: 302, headers: { location: ADMIN_PREFIX }, body: "" };
}

/** The build leaves the page beside the bundle. */
async function readPage(): Promise<string> {
  if (!IS_FROM_SOURCE) return readFile(new URL("console.html", import.meta.url), "utf8");
  const script = fileURLToPath(new URL("../../console/scripts/print-page.mjs", import.meta.url));
  return (await promisify(execFile)(process.execPath, [script])).stdout;
}

function pageResponse(page: string): WireResponse {
  const hashOf = (element: RegExp) =>
    `'sha256-${createHash("sha256")
      .update(element.exec(page)?.[1] ?? "")
      .digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(/<script type="module">(.*?)<\/script>/s)}`,
    `style-src ${hashOf(/<style>(.*?)<\/style>/s)}`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": policy.join("; "),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
  };
  return { status: 200, headers, body: page };
}
