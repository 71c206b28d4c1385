export const EXIT = { failed: 1, usage: 2, unreachable: 3 } as const;

/** Ends a command with one line, and no stack. */
export class CommandError extends Error {
  override name = "CommandError";
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}
