import { randomUUID } from "node:crypto";
import { AwsError, type RequestHead, S3_CONTROL, serviceUnavailable, signingNameOf } from "@slipway/aws-protocol";
import { Forwarder, HEALTH_PATH, headOf } from "@slipway/service";
import type { onRequestAsyncHookHandler } from "fastify";

/** Answers the requests that are for none of Slipway's services. Their bodies may be of any size, and are never read. */
export function otherServices(upstream: string | undefined): onRequestAsyncHookHandler {
  return upstream ? relayTo(upstream) : ({ raw }) => Promise.reject(refusalOf(headOf(raw)));
}

/** The path and `Host` stay as they came, since signatures and returned URLs hold them. */
function relayTo(url: string): onRequestAsyncHookHandler {
  const forwarder = new Forwarder({
    url,
    notAnswering: (cause) => serviceUnavailable(`The upstream is not answering at ${url}.`, cause),
    // A page in a bucket would otherwise share Slipway's origin, and could submit jobs.
    answerHeaders: { "content-security-policy": "sandbox" },
  });
  /** Marks what this gateway sends, so that it knows a request that comes back. */
  const via = `1.1 slipway-${randomUUID()}`;
  return async (request, reply) => {
    const earlier = request.headers.via;
    if (earlier?.includes(via))
      throw new AwsError("UpstreamLoop", `The upstream at ${url} leads back to this Slipway.`);
    await forwarder.forward(request.raw, reply.hijack().raw, { via: earlier ? `${earlier}, ${via}` : via });
  };
}

function refusalOf(request: RequestHead): AwsError {
  const service = signingNameOf(request)?.replace(/[^\w-]/g, "");
  if (!service) {
    const message = `This request is for no service that Slipway provides, and no --upstream is set. Slipway's health is at ${HEALTH_PATH}.`;
    return new AwsError("UnknownOperationException", message, { status: 404 });
  }
  const message = `Slipway does not provide ${service}. To pass it to another emulator, start Slipway with --upstream URL.`;
  // On this error, Terraform's provider goes on to use S3's own calls for a bucket's tags.
  if (service === S3_CONTROL) return new AwsError("MethodNotAllowed", message, { status: 405 });
  return new AwsError("UnsupportedService", message);
}
