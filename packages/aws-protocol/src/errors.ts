/** A failure that a client sees, under AWS's name for it. */
export class AwsError extends Error {
  readonly code: string;
  readonly status: number;
  /** Further members of the error's shape, such as `resourceIds`. */
  readonly members: Record<string, unknown>;
  readonly headers: Record<string, string>;

  constructor(code: string, message: string, options: AwsErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.name = code;
    this.code = code;
    this.status = options.status ?? 400;
    this.members = options.members ?? {};
    this.headers = options.headers ?? {};
  }
}

export interface AwsErrorOptions {
  status?: number;
  members?: Record<string, unknown>;
  headers?: Record<string, string>;
  cause?: unknown;
}

/** Every SDK retries a 503. */
export function serviceUnavailable(message: string, cause?: unknown): AwsError {
  return new AwsError("ServiceUnavailableException", message, { status: 503, cause });
}
