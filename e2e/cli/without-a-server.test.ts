import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, it } from "vitest";
import { launch, ROOT, SLIPWAY } from "../support/process.ts";
import { command } from "./support.ts";

async function serve(respond) {
  const server = createServer((_, response) => respond(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, [Symbol.dispose]: () => server.close().closeAllConnections() };
}

describe.concurrent("a command with no Slipway to call", () => {
  it.for([
    ["hangs up", (response) => response.destroy(), /^error: Slipway is not answering at .+\n$/],
    ["is a web site", (response) => response.end("<html>"), /^error: What answers at .+ is not .+\n$/],
  ])("exits with 3 when the server %s", async ([, respond, message], { expect }) => {
    using server = await serve(respond);
    expect(await command(server, "jobs")).toMatchObject({
      code: 3,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  it("names a misspelt flag or variable, and exits with 2", async ({ expect }) => {
    const [flag, variable] = await Promise.all([
      launch([...SLIPWAY, "start", "--prot", "1"]).exited,
      launch([...SLIPWAY, "env"], { env: { SLIPWAY_ENDPONT: "x" } }).exited,
    ]);
    expect(flag).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean --port?") });
    expect(variable).toMatchObject({ code: 2, stderr: expect.stringContaining("did you mean SLIPWAY_ENDPOINT?") });
  });

  it("prints variables that sh reads back as they were", async ({ expect }) => {
    const url = "http://127.0.0.1:1/it's$(id)";
    const script = 'eval "$("$@")"; echo "$AWS_ENDPOINT_URL $AWS_ACCESS_KEY_ID $AWS_REGION"';
    const args = ["env", "--shell", "sh", "--endpoint", url, "--account", "123456789012"];
    const { stdout } = await launch(["sh", "-c", script, "sh", ...SLIPWAY, ...args], {
      env: { AWS_DEFAULT_REGION: "eu-west-1" },
    }).exited;
    expect(stdout).toBe(`${url} 123456789012 eu-west-1\n`);
  });

  it("has doctor find a busy port and a missing engine, each with a remedy", async ({ expect }) => {
    using server = await serve((response) => response.end("<html>"));
    const { code, stdout } = await launch([...SLIPWAY, "doctor", "--json", "--port", String(server.port)]).exited;
    expect(JSON.parse(stdout).checks).toMatchObject([
      { name: "server", result: "warning" },
      { name: "port", result: "problem", remedy: expect.stringContaining("--port") },
      { name: "data", result: "ok" },
      { name: "redis", result: "ok" },
      { name: "engine", result: "problem", remedy: expect.stringContaining("DOCKER_HOST") },
      { name: "reach", result: "skipped" },
    ]);
    expect(code).toBe(1);
  });
});

it("keeps the server's code and the other commands' apart in the bundle", ({ expect }) => {
  const dist = join(ROOT, "apps/cli/dist");
  // The bundler breaks long lines, also inside a string.
  const read = (file) => readFileSync(join(dist, file), "utf8").replaceAll("\\\n", "");
  const loadedBy = (file) => {
    const text = read(file);
    return [text, ...[...text.matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)].map(([, next]) => loadedBy(next))].join();
  };
  const codeWith = (words) =>
    loadedBy(readdirSync(dist).find((file) => /\.js$/.test(file) && read(file).includes(words)));
  expect(codeWith("Terminated the job")).not.toMatch(/FST_ERR|slipwayCommit/);
  expect(codeWith("slipwayCommit") + codeWith("FST_ERR")).not.toMatch(/leaveOnClosedPipe/);
});
