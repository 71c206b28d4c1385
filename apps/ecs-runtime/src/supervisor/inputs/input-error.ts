/** Something that a container needs could not be fetched. The message is the task's reason, and quotes no value. */
export class InputError extends Error {
  override name = "InputError";
  /** The service was away, so a later try may succeed. */
  readonly isTransient: boolean;

  constructor(what: string, cause: string, status = 400) {
    super(`ResourceInitializationError: ${what}: ${cause}`);
    this.isTransient = status >= 500;
  }
}
