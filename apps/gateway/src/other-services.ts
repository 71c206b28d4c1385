import { AwsError, awsServiceOf, errorResponse, type WireResponse } from "@slipway/aws-protocol";
import { HEALTH_PATH, type RequestHead } from "@slipway/service";

const PRESIGNED_FOR_S3 = /[?&](X-Amz-Credential=[^&]*(\/|%2F)s3(\/|%2F)aws4_request|AWSAccessKeyId=)/i;

/** As `awsServiceOf`, but it also knows S3's presigned URLs, whose paths can look like anything. */
export function wantedService(request: RequestHead): string | undefined {
  return !request.headers.authorization && PRESIGNED_FOR_S3.test(request.url) ? "s3" : awsServiceOf(request);
}

export function refuseOtherService(request: RequestHead): WireResponse {
  const service = wantedService(request)?.replace(/[^\w-]/g, "");
  if (!service) {
    const message = `This request is for no service that Slipway provides, and no --upstream is set. Slipway's health is at ${HEALTH_PATH}.`;
    return errorResponse(request, new AwsError("UnknownOperationException", message, { status: 404 }));
  }
  const message = `Slipway does not provide ${service}. To pass it to another emulator, start Slipway with --upstream URL.`;
  if (request.headers["x-amz-target"] === "AmazonSQS.GetQueueUrl") return noSuchQueue(request, message);
  return otherServiceError(request, new AwsError("UnsupportedService", message));
}

/** Without SQS no queue exists, and a client whose queue is optional, such as Prefect, carries on only on this error. */
function noSuchQueue(request: RequestHead, message: string): WireResponse {
  const response = errorResponse(request, new AwsError("QueueDoesNotExist", message));
  response.headers["x-amzn-query-error"] = "AWS.SimpleQueueService.NonExistentQueue;Sender";
  return response;
}

/** An error in a format that the wanted service's own client can read. */
export function otherServiceError(request: RequestHead, error: AwsError): WireResponse {
  const service = wantedService(request);
  const message = error.message.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const element = `<Error><Code>${error.code}</Code><Message>${message}</Message></Error>`;
  const xml = (body: string) => ({ status: error.status, headers: { "content-type": "text/xml" }, body });
  if (service === "s3") return xml(element);
  if (service !== "ec2" && request.headers["content-type"]?.includes("x-www-form-urlencoded")) {
    return xml(`<ErrorResponse>${element}</ErrorResponse>`);
  }
  return errorResponse(request, error);
}
