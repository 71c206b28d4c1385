import { S3 } from "@aws-sdk/client-s3";
import { findProgram } from "../engine/programs.ts";
import { until } from "./jobs.ts";
import { launch } from "./process.ts";

/** Whether tests can have `moto_server` for an upstream. If not, it says which ones are left out. */
export function hasMoto(tests) {
  if (findProgram("moto_server")) return true;
  process.stderr.write(
    `\n!! SKIPPED: ${tests}, as moto_server is not on PATH. Install it: pip install "moto[server]"\n`,
  );
  return false;
}

export async function startMoto() {
  const server = launch(["moto_server", "-H", "127.0.0.1", "-p", "0"]);
  const stop = () => server.signal("SIGTERM");
  const url = await until(() => {
    const [, found] = /Running on (http:\S+)\s/.exec(server.printed.stderr) ?? [];
    if (!found) throw new Error(`moto_server has not started:\n${server.printed.stderr}`);
    return found;
  }).catch((error) => stop().then(() => Promise.reject(error)));
  return { url, stop };
}

export const sdkConfig = (endpoint) => ({
  endpoint,
  region: "us-east-1",
  maxAttempts: 1,
  credentials: { accessKeyId: "test", secretAccessKey: "test" },
});

export const s3At = (endpoint) => new S3(sdkConfig(endpoint));
