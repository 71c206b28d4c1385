import { AwsError, type ErrorWording, type ServiceApi } from "@slipway/aws-protocol";
import { type Fault, FaultList } from "@slipway/faults";
import type { Interceptor } from "@slipway/service";

const UNKNOWN_FAILURE = "The request processing has failed because of an unknown error, exception or failure.";

/** The throttles and errors that a user has asked for. The gateway keeps them, since one may match any service. */
export class CallFaults {
  readonly list = new FaultList();

  readonly intercept: Interceptor = ({ caller, operation: { name } }, service) => {
    if (caller.principal.kind === "slipway") return undefined;
    const fault = this.list.strike(["throttle", "error"], [name, `${service.signingName}:${name}`]);
    return fault && errorOf(fault, service);
  };
}

function errorOf(fault: Fault, service: ServiceApi): AwsError {
  const isThrottle = fault.kind === "throttle";
  const usual = isThrottle ? throttleOf(service) : (service.failed ?? { code: "InternalFailure", status: 500 });
  const message = fault.message ?? usual.message ?? (isThrottle ? "Rate exceeded" : UNKNOWN_FAILURE);
  return new AwsError(fault.code ?? usual.code, message, { status: fault.status ?? usual.status });
}

function throttleOf({ throttled, model }: ServiceApi): ErrorWording {
  return throttled ?? { code: model.protocol === "query" ? "Throttling" : "ThrottlingException", status: 400 };
}
