import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { findEngine } from "./index.ts";

let folder;

const setEnv = (env) => Object.entries(env).map(([name, value]) => vi.stubEnv(name, value));

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "slipway-docker-"));
  for (const name of Object.keys(process.env)) if (name.startsWith("DOCKER_")) vi.stubEnv(name, undefined);
  setEnv({ DOCKER_CONFIG: folder });
  return () => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  };
});

/** Gives the address of an engine that answers with its name. */
async function anEngine(name, tls) {
  const answer = (_request, response) => response.end(JSON.stringify({ Name: name }));
  const server = tls ? createTlsServer(tls, answer).listen(0, "127.0.0.1") : createServer(answer);
  if (!tls) server.listen(join(folder, `${name}.sock`));
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return tls ? `tcp://127.0.0.1:${server.address().port}` : `unix://${server.address()}`;
}

/** Writes what `docker context create` does. */
function addContext(name, Host, { SkipTLSVerify = false, certificates } = {}) {
  const id = createHash("sha256").update(name).digest("hex");
  mkdirSync(join(folder, "contexts/meta", id), { recursive: true });
  const metadata = { Name: name, Metadata: {}, Endpoints: { docker: { Host, SkipTLSVerify } } };
  writeFileSync(join(folder, "contexts/meta", id, "meta.json"), JSON.stringify(metadata));
  if (certificates) cpSync(certificates, join(folder, "contexts/tls", id, "docker"), { recursive: true });
}

const useContext = (currentContext) => writeFileSync(join(folder, "config.json"), JSON.stringify({ currentContext }));
const whoAnswers = async (engine = findEngine()) => (await engine.client().info()).Name;

it("ranks DOCKER_HOST over DOCKER_CONTEXT over the current context, and stays with the one it found", async () => {
  for (const name of ["current", "named"]) addContext(name, await anEngine(name));
  useContext("current");
  setEnv({ DOCKER_HOST: "", DOCKER_CONTEXT: "" });
  const first = findEngine();
  setEnv({ DOCKER_CONTEXT: "named" });
  expect(await whoAnswers()).toBe("named");
  setEnv({ DOCKER_HOST: await anEngine("host") });
  expect(await whoAnswers()).toBe("host");
  useContext("named");
  expect(await whoAnswers(first)).toBe("current");
});

it("takes the default socket for the default context, and when config.json is broken", () => {
  useContext("other");
  setEnv({ DOCKER_CONTEXT: "default", HOME: folder });
  expect(findEngine().client().modem.socketPath).toBe("/var/run/docker.sock");
  setEnv({ DOCKER_CONTEXT: "" });
  writeFileSync(join(folder, "config.json"), "{");
  expect(findEngine().client().modem.socketPath).toBe("/var/run/docker.sock");
});

it("takes no other engine in place of a context that is missing or malformed", () => {
  useContext("gone");
  expect(findEngine).toThrow(/^the Docker context "gone" cannot be read/);
  addContext("gone", "npipe:////./pipe/docker_engine");
  expect(findEngine).toThrow(/^the Docker context "gone" must give an address/);
});

it.each([
  ["tcp://127.0.0.1", { host: "http://127.0.0.1", port: 2375 }, true],
  ["localhost:9", { host: "http://localhost", port: "9" }, true],
  ["tcp://[::1]:9", { host: "http://[::1]", port: "9" }, true],
  ["tcp://engine.test:9", { host: "http://engine.test", port: "9" }, false],
  ["ssh://me@engine.test", { protocol: "ssh", host: "engine.test", port: 22, username: "me" }, false],
])("reads the address %s", (host, modem, isLocal) => {
  addContext("remote", host);
  useContext("remote");
  expect(findEngine().client().modem).toMatchObject(modem);
  expect(findEngine().isLocal).toBe(isLocal);
});

describe("TLS", () => {
  /** One self-signed certificate serves as the authority, the server's and the client's. */
  function certify(name) {
    const certificates = join(folder, name);
    mkdirSync(certificates);
    const request = `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=${name}`;
    const args = [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync("openssl", args, { cwd: certificates, stdio: "ignore" });
    cpSync(join(certificates, "cert.pem"), join(certificates, "ca.pem"));
    const [cert, key] = ["cert.pem", "key.pem"].map((file) => readFileSync(join(certificates, file)));
    return { certificates, cert, key };
  }

  it("shows the client's certificate, from a context or from the variables", async () => {
    const { certificates, cert, key } = certify("own");
    const host = await anEngine("secure", { cert, key, ca: cert, requestCert: true });
    addContext("secure", host, { certificates });
    useContext("secure");
    expect(await whoAnswers()).toBe("secure");
    setEnv({ DOCKER_HOST: host, DOCKER_TLS_VERIFY: "yes", DOCKER_CONFIG: certificates });
    expect(await whoAnswers()).toBe("secure");
    setEnv({ DOCKER_CONFIG: folder, DOCKER_CERT_PATH: certificates });
    expect(await whoAnswers()).toBe("secure");
  });

  it("refuses an engine that the authority does not vouch for, unless told not to verify", async () => {
    const { cert, key } = certify("stranger");
    const { certificates } = certify("own");
    const host = await anEngine("stranger", { cert, key });
    addContext("strict", host, { certificates });
    addContext("lax", host, { SkipTLSVerify: true });
    useContext("strict");
    await expect(whoAnswers()).rejects.toThrow("self-signed");
    useContext("lax");
    expect(await whoAnswers()).toBe("stranger");
    setEnv({ DOCKER_HOST: host, DOCKER_CERT_PATH: certificates, DOCKER_TLS: "1" });
    expect(await whoAnswers()).toBe("stranger");
    setEnv({ DOCKER_TLS_VERIFY: "1" });
    await expect(whoAnswers()).rejects.toThrow("self-signed");
  });
});
