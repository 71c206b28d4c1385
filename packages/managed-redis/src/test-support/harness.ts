import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { openManagedRedis } from "../index.ts";
import { findPrograms } from "../programs.ts";
import { redisPidOf } from "../testing.ts";

export const [REAL_REDIS] = ["redis-server", "valkey-server"].flatMap(findPrograms);

export const AWKWARD_NAME = `it's a "földer", 100% 数据 ?#:$x ${"long".repeat(40)}`;

export const supportFile = (name) => fileURLToPath(new URL(name, import.meta.url));

export function aFolder(parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, "sw-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

export async function open(dataDir, options = {}) {
  const notices = [];
  const redis = await openManagedRedis({ dataDir, ...options, notify: (message) => notices.push(message) });
  onTestFinished(() => redis.stop());
  return { ...redis, notices };
}

/** The error that opening ends with, which must be one line. */
export async function refusal(dataDir) {
  const error = await open(dataDir).catch((reason) => reason);
  expect(error).toBeInstanceOf(Error);
  expect(error.message).not.toContain("\n");
  return error;
}

export async function killRedis(dataDir) {
  process.kill(redisPidOf(dataDir), "SIGKILL");
  await expect.poll(() => redisPidOf(dataDir)).toBeUndefined();
}

export function encode(...words) {
  return `*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join("")}`;
}

/** Runs one command, and returns the last line of its reply. */
export async function call(url, ...words) {
  const { port, password } = url.startsWith("/") ? {} : new URL(url);
  const socket = port ? connect(Number(port), "127.0.0.1") : connect(url);
  socket.write((password ? encode("AUTH", password) : "") + encode(...words) + encode("QUIT"));
  return (await socket.toArray()).join("").split("\r\n").at(-3);
}

export function startsLogged(dataDir) {
  return readFileSync(join(dataDir, "redis", "redis.log"), "utf8").match(/ is starting /g).length;
}

export async function startHolder(action, dataDir) {
  const child = spawn(process.execPath, ["--import", "tsx", supportFile("holder.ts"), action, dataDir], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  const [output] = await once(child.stdout, "data");
  return { outcome: String(output).trim(), kill };
}

/** Replaces PATH with a folder of shell scripts, so that no real engine or package manager can be reached. */
export function ownPath(scripts = {}) {
  const root = aFolder();
  const bin = join(root, "bin");
  const log = join(root, "calls");
  mkdirSync(bin);
  const add = (name, body) =>
    writeFileSync(join(bin, name), `#!/bin/sh\necho "${name} $*" >> '${log}'\n${body}\n`, { mode: 0o755 });
  for (const [name, body] of Object.entries(scripts)) add(name, body);
  stubEnv("PATH", bin);
  stubEnv("DOCKER_HOST", `unix://${root}/none.sock`);
  return { root, bin, add, calls: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []) };
}

export const RUN_REAL_REDIS = `exec '${REAL_REDIS}' "$@"`;

export const redisOfVersion = (version) => `echo "Redis server v=${version} sha=0"`;
