// Runs a command with a Docker engine: the one that answers, or else a private one that lasts as long as the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { installCondaPrograms } from "./conda-programs.ts";
import { testImage } from "./images.ts";
import { ENGINE_PACKAGES, engineAnswers, PrivateEngine, privateEngineObstacle } from "./private-engine.ts";
import { installPrograms } from "./programs.ts";

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());

async function runCommand([program = "", ...args]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  await testImage("busybox", env);
  if (interruption.signal.aborted) return 1;
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "inherit" });
  interruption.signal.addEventListener("abort", () => child.kill());
  const [code] = await once(child, "exit");
  return code ?? 1;
}

async function main(command: string[]): Promise<number> {
  if (command.length === 0) {
    console.error("Usage: npm run with-engine -- COMMAND...");
    return 2;
  }
  if (!(await engineAnswers())) installPrograms(ENGINE_PACKAGES);
  await installCondaPrograms();
  // On some systems the package starts an engine.
  if (await engineAnswers()) return runCommand(command, { TEST_ENGINE: process.env.TEST_ENGINE ?? "own" });

  const obstacle = privateEngineObstacle();
  if (obstacle) {
    console.error(`error: No Docker engine answers, and ${obstacle}.`);
    return 1;
  }
  // For the tests of pulls. Nothing can be installed inside the engine's namespace.
  installPrograms({ "docker-registry": "docker-registry" });
  await using engine = await PrivateEngine.create();
  const env = { DOCKER_HOST: engine.host, TEST_ENGINE: "private", TESTCONTAINERS_RYUK_DISABLED: "true" };
  return await runCommand([...engine.enter, ...command], env);
}

process.exitCode = await main(process.argv.slice(2));
