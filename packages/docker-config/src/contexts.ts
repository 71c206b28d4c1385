import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { AgentOptions } from "node:https";
import { join } from "node:path";
import { z } from "zod";
import { configFolder, readConfig, readJsonFile } from "./config-files.ts";

/** Has no files: it stands for `DOCKER_HOST` and the TLS variables. */
const DEFAULT_CONTEXT = "default";

const Config = z.object({ currentContext: z.string().nullish() });
const Metadata = z.object({
  Endpoints: z.object({ docker: z.object({ Host: z.string().optional(), SkipTLSVerify: z.boolean().optional() }) }),
});

export interface Context {
  /** What the user must correct if the address is wrong. */
  source: string;
  /** Absent for the default socket. */
  host?: string;
  tls?: AgentOptions;
}

/** Ranked as the `docker` command ranks them, which lets `DOCKER_HOST` win although its manual says otherwise. */
export function currentContextName(): string {
  if (process.env.DOCKER_HOST) return DEFAULT_CONTEXT;
  return process.env.DOCKER_CONTEXT || readConfig(Config)?.currentContext || DEFAULT_CONTEXT;
}

export function readContext(name: string): Context {
  return name === DEFAULT_CONTEXT ? fromVariables() : fromFiles(name);
}

function fromVariables(): Context {
  const { DOCKER_HOST, DOCKER_TLS, DOCKER_TLS_VERIFY, DOCKER_CERT_PATH } = process.env;
  const context = { source: "DOCKER_HOST", host: DOCKER_HOST?.trim() };
  if (!DOCKER_TLS && !DOCKER_TLS_VERIFY) return context;
  const certificates = readCertificates(DOCKER_CERT_PATH || configFolder());
  return { ...context, tls: { ...certificates, rejectUnauthorized: Boolean(DOCKER_TLS_VERIFY) } };
}

function fromFiles(name: string): Context {
  const id = createHash("sha256").update(name).digest("hex");
  const contexts = join(configFolder(), "contexts");
  const endpoint = readJsonFile(join(contexts, "meta", id, "meta.json"), Metadata)?.Endpoints.docker;
  const source = `the Docker context ${JSON.stringify(name)}`;
  if (!endpoint) throw new Error(`${source} cannot be read from ${contexts}. \`docker context ls\` lists the others.`);
  const certificates = readCertificates(join(contexts, "tls", id, "docker"));
  const usesTls = endpoint.SkipTLSVerify || Object.values(certificates).some(Boolean);
  const tls = usesTls ? { ...certificates, rejectUnauthorized: !endpoint.SkipTLSVerify } : undefined;
  return { source, host: endpoint.Host, tls };
}

function readCertificates(folder: string) {
  const read = (name: string) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name)) : undefined);
  return { ca: read("ca.pem"), cert: read("cert.pem"), key: read("key.pem") };
}
