import { randomUUID } from "node:crypto";
import type { AwsError } from "./errors.ts";
import type { Protocol } from "./model.ts";
import { S3_CONTROL, signingNameOf } from "./scope.ts";
import { jsonContentType, type RequestHead, type WireResponse } from "./wire.ts";
import { element, escapeText, XML_CONTENT_TYPE } from "./xml/write.ts";

/** For a request that is refused before any model has been read: the format that its client will understand. */
export function guessProtocol(request: Pick<RequestHead, "url" | "headers">): Protocol {
  const service = signingNameOf(request);
  if (service === "s3") return "rest-xml";
  if (service === S3_CONTROL) return "query";
  if (service === "ec2") return "ec2";
  if (request.headers["x-amz-target"]) return "json";
  return service && request.headers["content-type"]?.includes("x-www-form-urlencoded") ? "query" : "rest-json";
}

export function errorResponse(protocol: Protocol, error: AwsError, requestId: string = randomUUID()): WireResponse {
  const { code, message, status, members } = error;
  const headers = { "x-amzn-requestid": requestId, ...error.headers };
  if (protocol === "query" || protocol === "ec2" || protocol === "rest-xml") {
    const body = xmlError(protocol, error, requestId);
    return { status, headers: { ...headers, "content-type": XML_CONTENT_TYPE }, body };
  }
  const contentType = protocol === "json" ? jsonContentType() : "application/json";
  return {
    status,
    headers: { ...headers, "content-type": contentType, "x-amzn-errortype": code },
    body: JSON.stringify({ __type: code, message, ...members }),
  };
}

function xmlError(protocol: "query" | "ec2" | "rest-xml", error: AwsError, requestId: string): string {
  const details = Object.entries({ Code: error.code, Message: error.message, ...error.members })
    .map(([name, value]) => element(name, escapeText(String(value))))
    .join("");
  switch (protocol) {
    case "rest-xml":
      return element("Error", details + element("RequestId", requestId));
    case "ec2":
      return element("Response", element("Errors", element("Error", details)) + element("RequestID", requestId));
    case "query": {
      const blame = element("Type", error.status < 500 ? "Sender" : "Receiver");
      return element("ErrorResponse", element("Error", blame + details) + element("RequestId", requestId));
    }
  }
}
