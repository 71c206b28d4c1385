import { S3 } from "@aws-sdk/client-s3";
import { hasProgram } from "../engine/programs.ts";
import { until } from "./jobs.ts";
import { launch } from "./process.ts";

export const hasMoto = (tests) => hasProgram("moto_server", tests);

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
