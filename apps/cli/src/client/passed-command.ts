import { CommandError } from "../command-error.ts";

/** As for `docker run`: no code came from the command itself. */
export const NO_EXIT_CODE = 125;

/** Refuses a command for a container from which a flag has been taken as Slipway's own. */
export function checkPassedWhole(command: string[]): void {
  const lastWords = process.argv.slice(process.argv.length - command.length);
  if (command.some((word, i) => word !== lastWords[i])) {
    throw new CommandError("Put -- before the command, so that its flags are not taken for Slipway's.");
  }
}
