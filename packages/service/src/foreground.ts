import { checkVariableNames, GATEWAY_PORT, readSettings, SettingsError } from "@slipway/config";
import { DataFolderError, ManagedRedisError } from "@slipway/managed-redis";
import { DataFormatError, StoreUnavailableError, UnreadableRecordError } from "@slipway/store";
import { createLog } from "./log.ts";
import { type Composition, startServer } from "./server.ts";
import { StartupError } from "./startup-error.ts";

const EXPLAINED_ERRORS = [
  SettingsError,
  StartupError,
  DataFolderError,
  ManagedRedisError,
  DataFormatError,
  StoreUnavailableError,
  UnreadableRecordError,
];
const STOP_WITHIN_MS = 25_000;

export interface Program extends Composition {
  /** What to print once it serves. */
  greeting(url: string): string;
}

/** Serves until a signal, then ends the process. */
export async function runInForeground(program: Program, flags: Record<string, unknown>): Promise<never> {
  let log = createLog();
  // A closed pipe or terminal must not end the process before it has recorded its shutdown.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  // Repeats are ignored: npm passes on the Ctrl-C that the terminal has already sent.
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  void signalled.then(() =>
    setTimeout(() => {
      log.warn("Could not stop in time. The next start will settle what is left.");
      process.exit(1);
    }, STOP_WITHIN_MS),
  );

  try {
    const { apps, runs, createGateway } = program;
    const port = String(createGateway ? GATEWAY_PORT : runs[0]?.port);
    const settings = readSettings(flags, process.env, { port }, apps);
    log = createLog(undefined, settings.logLevel);
    for (const name of checkVariableNames(process.env, apps).unknown) {
      log.warn(`${name} is not a setting, and is ignored.`);
    }
    const server = await startServer(program, settings, log);
    console.log(program.greeting(server.url));
    await signalled;
    await server.stop();
    process.exit(0);
  } catch (error) {
    if (!(error instanceof Error && EXPLAINED_ERRORS.some((kind) => error instanceof kind))) throw error;
    console.error(`error: ${error.message}`);
    process.exit(error instanceof SettingsError ? 2 : 1);
  }
}
